#pragma once

#include "ir/range.hpp"
#include "ki-emu/options.hpp"

namespace ki::cli {

/// A shell command that repeats a launch.
std::string replay_command(const Options& options, const ir::Range& range, const std::vector<Assignment>& arguments);

} // namespace ki::cli
