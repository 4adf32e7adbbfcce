#include "compiler/passes/passes.hpp"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>

namespace ki::compiler {
namespace {

using namespace llvm;

/// The change of `store`, if it writes back a vector that was loaded just for that.
Instruction* update_of(StoreInst& store, const SourceIndex& index) {
    auto* update = dyn_cast<Instruction>(store.getValueOperand());
    if (!isa_and_nonnull<InsertElementInst, ShuffleVectorInst>(update) || !update->hasOneUse()) return nullptr;
    const auto* old = dyn_cast<LoadInst>(update->getOperand(0));
    // A load that the user wrote has a position of its own, unless a macro hides that or a module has no lines.
    const bool is_implied = old != nullptr && old->hasOneUse() &&
                            (old->getDebugLoc() == store.getDebugLoc() || index.is_listed(store.getDebugLoc())) &&
                            old->getPointerOperand() == store.getPointerOperand() &&
                            old->getType() == update->getType() && old->getParent() == store.getParent();
    if (!is_implied) return nullptr;
    for (const Instruction* between = old->getNextNode(); between != &store; between = between->getNextNode())
        if (between->mayWriteToMemory()) return nullptr;
    return update;
}

/// Before a store to a swizzle of all components, Clang loads the old vector and does not use it.
void drop_needless_load(StoreInst& store) {
    auto* shuffle = dyn_cast<ShuffleVectorInst>(store.getValueOperand());
    auto* old = dyn_cast_or_null<LoadInst>((shuffle ? cast<Instruction>(shuffle) : &store)->getPrevNode());
    if (old && old->use_empty() && old->getType()->isVectorTy() &&
        old->getPointerOperand() == store.getPointerOperand() && old->getDebugLoc() == store.getDebugLoc())
        old->eraseFromParent();
}

bool keeps_other_components(const ShuffleVectorInst& shuffle) {
    const ArrayRef<int> mask = shuffle.getShuffleMask();
    for (int i = 0; i < std::ssize(mask); ++i)
        if (mask[i] != i && mask[i] < std::ssize(mask)) return false;
    return true;
}

void narrow(StoreInst& store, Instruction& update) {
    IRBuilder<> builder(&store);
    Type* component = update.getType()->getScalarType();
    const Align alignment = commonAlignment(store.getAlign(), component->getScalarSizeInBits() / 8);
    const auto write = [&](Value* index, Value* value) {
        builder.CreateAlignedStore(value, builder.CreateGEP(component, store.getPointerOperand(), index), alignment,
                                   store.isVolatile());
    };
    if (auto* shuffle = dyn_cast<ShuffleVectorInst>(&update)) {
        if (!keeps_other_components(*shuffle)) return;
        const ArrayRef<int> mask = shuffle->getShuffleMask();
        for (unsigned i = 0; i < mask.size(); ++i)
            if (mask[i] >= std::ssize(mask))
                write(builder.getInt64(i), builder.CreateExtractElement(shuffle->getOperand(1), mask[i] - mask.size()));
    } else {
        Value* const index = update.getOperand(2);
        Value* const width =
            ConstantInt::get(index->getType(), cast<FixedVectorType>(update.getType())->getNumElements());
        require(builder, ir::Rule::Component, builder.CreateICmpULT(index, width), index, width);
        write(index, update.getOperand(1));
    }
    auto* old = cast<Instruction>(update.getOperand(0));
    store.eraseFromParent();
    update.eraseFromParent();
    old->eraseFromParent();
}

} // namespace

void narrow_component_stores(Function& function, const SourceIndex& index) {
    for (Instruction& instruction : instructions(function))
        if (auto* store = dyn_cast<StoreInst>(&instruction)) drop_needless_load(*store);
    for (Instruction& instruction : make_early_inc_range(instructions(function)))
        if (auto* store = dyn_cast<StoreInst>(&instruction); store && !isa<AllocaInst>(store->getPointerOperand()))
            if (Instruction* update = update_of(*store, index)) narrow(*store, *update);
}

} // namespace ki::compiler
