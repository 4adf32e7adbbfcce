#pragma once

#include "ir/program.hpp"

namespace ki::ir {

/// Whether a kernel can tell how its items are cut into groups. If not, an engine may cut them as suits it.
bool sees_groups(const Kernel& kernel);

} // namespace ki::ir
