// A run from options alone, as `ki-emu run` makes it: compiles, builds the arguments, launches, and hands over the
// buffers.
#pragma once

#include "ir/range.hpp"
#include "report/profile.hpp"
#include "session/arguments/buffer.hpp"
#include "session/options/options.hpp"
#include "session/progress.hpp"

#include <functional>

namespace ki::session {

enum ExitStatus : std::uint8_t { clean = 0, findings = 1, bad_input = 2, unsupported = 3, interrupted = 130 };

struct Result {
    ExitStatus status = clean;
    std::string error;
    std::string warnings; ///< The compiler's.
    std::vector<findings::Diagnostic> findings;
    std::uint64_t suppressed = 0;
    std::uint64_t omitted = 0; ///< Past --max-findings.
    std::optional<findings::Diagnostic> stopped_at;
    std::vector<std::pair<std::string, std::shared_ptr<Buffer>>> printed;
    std::string output;
    std::string launch; ///< "kernel sum, 2 groups of 8"
    check::Selection checks;
    std::optional<report::Profile> profile;
    bool is_native = false; ///< As in Verdict.
    double compile_seconds = 0;
    double run_seconds = 0;
};

/// Never throws: errors are in the result. The time-out is for the whole run, with its compiling.
Result run(const Options& options, Progress& progress);
Result run(const Options& options);

/// Calls `action`, and turns what it throws into the result's error.
void catch_errors(Result& result, const std::function<void()>& action);

/// Compiles what the options name.
ir::Compilation compile(const Options& options, const std::atomic<bool>* stop = nullptr);

} // namespace ki::session
