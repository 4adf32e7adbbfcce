// Writes the function of one phase: a loop over the tiles, around the blocks that they can reach.
#pragma once

#include "compiler/codegen/frame.hpp"

#include <llvm/IR/Function.h>

namespace ki::codegen {

/// What the phases of a kernel share.
struct Phases {
    const Analysis& analysis;
    Frame frame;
    std::vector<bool> is_unrolled; ///< By loop.
    std::vector<ir::BlockId> starts; ///< By phase.
};

void emit_phase(llvm::Function& function, const Phases& phases, ir::BlockId start);

} // namespace ki::codegen
