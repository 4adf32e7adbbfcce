#pragma once

#include "ir/program.hpp"

namespace ki::ir {

/// Removes pure instructions, block parameters and presets that no effect or branch depends on. An access stays even
/// if its result is unused, since it may be out of bounds.
void remove_dead_code(Kernel& kernel);

} // namespace ki::ir
