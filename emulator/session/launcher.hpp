// The one owner of a checked launch: options in, verdict out. Every host launches through it.
//
// A launch runs in the default floating-point environment, after its trials. Its claim, if the kernel has one, is
// verified. A race between groups is confirmed on one thread, so that neither its report nor the results depend on
// timing, and later launches of that kernel use one thread at once. With
// --schedules or several sub-group sizes it is then repeated from the same inputs, and the buffers end as the first run
// left them.
#pragma once

#include "session/claims.hpp"
#include "session/progress.hpp"
#include "session/trials.hpp"
#include "session/verdict.hpp"

namespace ki::session {

/// A launch, with what only its host knows. Each function may be left out.
struct Launch {
    ir::Range range;
    std::span<const runtime::Argument> arguments;
    /// Whether the host looks at a buffer afterwards, which makes a plain copy of an undefined value into it a fault.
    std::function<bool(std::size_t parameter)> is_read_by_host;
    /// Whether a buffer must be the same in every variation. Without it, all must.
    std::function<bool(std::size_t parameter)> is_compared;
    /// Returns findings about the buffers after a run that has finished.
    std::function<std::vector<findings::Diagnostic>(const findings::Subject&)> check_results;
    /// Adds what the host knows to the records, before they are put into words.
    std::function<void(std::span<findings::Finding>)> refine;
    bool is_cooperative = false; ///< All groups run at once, so any may wait for any other.
};

class Launcher {
public:
    /// The arguments must outlive it, and it must outlive the records in its verdicts. Throws if the kernel cannot run
    /// or its claim cannot be read.
    Launcher(const ir::Compilation& compilation, const ir::Kernel& code, const Options& options);

    /// Stops at the options' time-out. Throws BadInput or Unsupported if the sizes or arguments do not fit.
    Verdict launch(const Launch& launch) const;
    /// The caller sets the deadline.
    Verdict launch(const Launch& launch, Progress& progress) const;

    /// For a debugger, which runs the groups itself and then calls review().
    void drive(const Launch& launch, runtime::Control& control, const runtime::PreparedKernel::Driver& driver) const;

private:
    struct Run;

    findings::Subject subject_for(const ir::Range& range) const;
    Run run(const Launch& launch, const ir::Range& range, std::uint64_t seed, Progress& progress) const;
    Run run_repeatedly(const Launch& launch, Progress& progress) const;
    bool has_race_across_groups(const ir::Range& range, const runtime::Outcome& outcome) const;
    void check_device_limits(const Launch& launch) const;
    Verdict judge(const Launch& launch, const ir::Range& range, Run run, const Progress& progress) const;
    Verdict launch_with_variations(const Launch& launch, Progress& progress) const;
    void add_trials(Verdict& verdict, const Launch& launch, std::vector<Trials::Trial> trials) const;
    void tell_of_long_group(std::uint64_t group, ir::SiteId loop, Progress& progress) const;

    const ir::Compilation& m_compilation;
    const ir::Kernel& m_code;
    const Options& m_options;
    runtime::PreparedKernel m_kernel;
    std::optional<runtime::PreparedKernel> m_shuffled; ///< For further schedules, if the first seed is zero.
    std::optional<ClaimChecker> m_claim;
    std::unique_ptr<Trials> m_trials; ///< Null if the order of atomics cannot matter.
    mutable std::atomic<bool> m_groups_have_raced = false;
};

/// Adds to a verdict all that came of a run besides its findings.
void add_outcome(Verdict& verdict, const findings::Subject& subject, runtime::Outcome outcome, const Options& options,
                 const Progress& progress);

} // namespace ki::session
