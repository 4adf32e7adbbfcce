// Which loops LLVM is to unroll completely.
#pragma once

#include "compiler/codegen/analysis.hpp"

namespace ki::codegen {

/// Returns a flag for the first block of each. A loop over a private array may grow long, since the array can then
/// live in registers.
std::vector<bool> choose_unrolled_loops(const Analysis& analysis);

} // namespace ki::codegen
