// The constructs that native code lacks. It bails out when an item comes to one.
#pragma once

#include "exec/check/prepared.hpp"
#include "findings/work.hpp"

namespace ki::native {

/// Returns words such as "printf", or nothing if the instruction is no obstacle.
std::string_view obstacle_in(const check::Prepared& prepared, const ir::Instruction& instruction);

std::vector<findings::Obstacle> find_obstacles(const check::Prepared& prepared);

} // namespace ki::native
