// What comes of a checked launch, and the choice of what to report.
#pragma once

#include "findings/finding.hpp"
#include "report/profile.hpp"
#include "session/options/options.hpp"

#include <functional>

namespace ki::session {

/// What differs between the runs of one launch under --schedules and --sub-group-size.
struct Variation {
    std::uint64_t seed = 0;
    std::uint32_t sub_group_size = 0;
};

struct Report {
    findings::Diagnostic diagnostic;
    std::optional<findings::Finding> record; ///< What a checker has logged, if one has.
    Variation variation; ///< The first in which it was found.
};

struct Verdict {
    std::vector<Report> reports; ///< One for each cause.
    std::uint64_t suppressed = 0;
    /// Each copy of an undefined value to a result, with its cause, even if another finding stands for it.
    std::vector<std::pair<findings::UndefinedUse, std::string>> undefined_copies;
    std::string output; ///< What the kernel printed.
    std::optional<report::Profile> profile;
    std::string stop_reason; ///< Such as "timed out after 2 s"; empty if the launch finished.
    std::optional<Report> stopped_at; ///< Where the items were, if they were stopped in a loop.
    bool is_replaced = false; ///< The built-in that the kernel claims to equal has run in its place.
    bool is_native = false; ///< Native code has made the launch.
    double seconds = 0; ///< Of the first run, or the median under --repeat.

    /// Takes a finding that no checker has logged, unless it is suppressed.
    void add(findings::Diagnostic diagnostic, const findings::Subject& subject, const Options& options);
};

/// Whether the host looks at a byte of a buffer that is still undefined.
using IsUndefinedResult = std::function<bool(ir::ObjectId buffer, std::uint64_t offset)>;

/// Puts a launch's findings into words: one for each cause, none that follows from another, and none that is
/// suppressed.
Verdict review(const findings::Subject& subject, std::span<const findings::Finding> findings, const Options& options,
               const IsUndefinedResult& is_undefined_result = {});

/// Whether a finding that has no place in a source is suppressed. `kernel` may be empty.
bool is_suppressed(const findings::Diagnostic& diagnostic, const std::string& kernel, const Options& options);

} // namespace ki::session
