// Where the findings and messages of a host program go, when a driver runs inside it. A cause is shown once per
// process, and then only counted. Any thread may call it.
#pragma once

#include "report/summary.hpp"
#include "session/options/options.hpp"

#include <deque>
#include <functional>
#include <map>
#include <mutex>
#include <set>

namespace ki::session {

/// Returns as one the summaries that processes have left in a folder, and removes them.
report::Summary take_summaries(const std::filesystem::path& folder);

class ProcessLog {
public:
    explicit ProcessLog(const Options& options) : m_options(options) {}

    /// Writes a line that is no finding.
    void say(std::string_view message) const;

    /// Returns false if the finding turns out to be suppressed.
    using Completion = std::function<bool(findings::Diagnostic&)>;
    /// `complete` is called only if the finding is to be shown.
    void add(findings::Diagnostic finding, const Completion& complete = {});
    /// Takes a fault of the host, unless it is suppressed. `kernels` are those that it is about, if any.
    void add_host_fault(findings::Diagnostic finding, std::initializer_list<std::string> kernels = {""});
    /// It is told the text of each new finding and failure, with a lock held.
    std::function<void(const std::string&)> on_report;
    /// Notes a launch that did not finish.
    void add_failure(const std::string& message, const std::optional<findings::Diagnostic>& where = {});

    /// Returns the launch's number, from 1.
    std::uint64_t count_launch();
    void count_suppressed(std::uint64_t count);
    void add_profile(report::Profile profile);

    /// Returns all that was found since the last call, here and in the other processes with the same folder of results.
    /// Each cause is then new again.
    report::Summary take();

    /// Shows the profiles and writes the files a last time, as the process exits.
    void finish();

private:
    /// Under `ki-emu exec`, which speaks for all processes, only the summary is left.
    bool is_alone() const { return m_options.results.empty(); }
    void write(const std::function<std::string(bool colour)>& text) const;
    void show(const findings::Diagnostic& diagnostic) const;
    /// Called after each new finding, so that a crash of the program loses none.
    void save();

    const Options& m_options;
    mutable std::mutex m_mutex;
    /// By cause; null if it is omitted.
    std::map<std::string, findings::Diagnostic*> m_by_cause;
    std::set<std::string> m_suppressed_causes;
    /// The minor findings are shown last, as the process exits.
    std::deque<findings::Diagnostic> m_major;
    std::deque<findings::Diagnostic> m_minor;
    report::Summary m_summary;
};

} // namespace ki::session
