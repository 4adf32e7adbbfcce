// --schedules, and several sub-group sizes: runs that should give the result of the first.
#pragma once

#include "ki-emu/options.hpp"
#include "ki-emu/trial.hpp"

namespace ki::cli {

/// The options of each run after the first.
std::vector<Options> variations_of(const Options& options);

/// A finding if the buffers that the user asks about, or else any, differ.
std::optional<report::Diagnostic> compare_trials(const Trial& first, const Trial& varied);

} // namespace ki::cli
