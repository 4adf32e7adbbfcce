// Brings a reducible function into the shape and order that ir/program.hpp asks for.
#pragma once

#include "compiler/lower/builder.hpp"

#include <llvm/ADT/DenseMap.h>
#include <llvm/IR/Function.h>

#include <vector>

namespace ki::compiler {

struct BlockOrder {
    std::vector<llvm::BasicBlock*> blocks;
    llvm::DenseMap<const llvm::BasicBlock*, ir::BlockId> ids;
    std::vector<BlockPlace> places;
    /// The fields of the same names in each block's ir::Terminator.
    std::vector<bool> decides_barrier;
    std::vector<ir::BlockId> rejoin;
};

BlockOrder order_blocks(llvm::Function& function);

} // namespace ki::compiler
