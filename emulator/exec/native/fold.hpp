#pragma once

#include "ir/program.hpp"

namespace ki::native {

/// Propagates constants through operations, branches and loops (Wegman and Zadeck, 1991), and removes what is then
/// dead. Blocks keep their numbers.
void fold_constants(ir::Kernel& kernel);

} // namespace ki::native
