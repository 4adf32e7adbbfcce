// A kernel's launch with one set of options, from fresh buffers, and what came of it.
#pragma once

#include "dbk/launcher.hpp"
#include "ki-emu/arguments.hpp"
#include "ki-emu/watch.hpp"
#include "report/review.hpp"

#include <map>
#include <set>

namespace ki::cli {

class Trial {
public:
    /// Throws for all mistakes in the options, so that none costs a long run.
    Trial(Options options, const ir::Compilation& compilation);
    Trial(const Trial&) = delete;
    Trial& operator=(const Trial&) = delete;
    ~Trial() = default;

    void launch(Watch& watch);

    const Options& options() const { return m_options; }
    const report::Subject& subject() const { return m_subject; }
    const runtime::Outcome& outcome() const { return m_outcome; }
    /// The median of the launches.
    double seconds() const { return m_seconds; }
    Buffer& buffer(std::size_t parameter) const { return m_arguments->buffers[parameter]; }
    std::shared_ptr<Buffer> shared_buffer(std::size_t parameter) const { return {m_arguments, &buffer(parameter)}; }

    /// Whether a buffer is printed, saved or expected.
    bool is_result(std::size_t parameter) const { return m_results.contains(parameter); }
    bool has_results() const { return !m_results.empty(); }

    bool has_race_across_groups() const;

    struct Verdict {
        std::vector<report::Diagnostic> findings;
        std::uint64_t suppressed = 0;
    };
    /// `more` is a further finding, which is treated like the launch's own.
    Verdict judge(std::optional<report::Diagnostic> more = {}) const;

private:
    void prepare_results();
    bool is_undefined_result(ir::ObjectId buffer, std::uint64_t offset) const;

    Options m_options;
    const ir::Kernel& m_kernel;
    dbk::Launcher m_launcher;
    ir::Range m_range;
    report::Subject m_subject;
    std::shared_ptr<Arguments> m_arguments;
    std::set<std::size_t> m_results;
    std::map<std::size_t, Buffer> m_expected;
    runtime::Outcome m_outcome;
    double m_seconds = 0;
};

double median(std::vector<double> values);

} // namespace ki::cli
