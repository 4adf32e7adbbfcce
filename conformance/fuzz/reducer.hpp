// Cuts a program down while it keeps some property.
#pragma once

#include "fuzz/program.hpp"

#include <functional>

namespace ki::conformance {

/// Tries smaller launches, fewer statements, blocks in place of their statements and simpler expressions, until none
/// keeps the property or `has_time` says no. Returns the program and each smaller one that was kept, in order.
std::vector<Program> reduce(const Program& program, const std::function<bool(const Program&)>& keeps_property,
                            const std::function<bool()>& has_time);

} // namespace ki::conformance
