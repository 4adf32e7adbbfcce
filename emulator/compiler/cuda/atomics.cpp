#include "compiler/cuda/passes.hpp"

#include <llvm/ADT/SetVector.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>

#include <set>

namespace ki::compiler {

using namespace llvm;

namespace {

/// All pointers whose object is not known count as one, which is null.
const Value* object_of(const Instruction& access) {
    const Value* pointer = getLoadStorePointerOperand(&access);
    SmallVector<const Value*> objects;
    getUnderlyingObjects(pointer ? pointer : access.getOperand(0), objects, nullptr, 0);
    return objects.size() == 1 && isa<Argument, GlobalVariable, AllocaInst>(objects[0]) ? objects[0] : nullptr;
}

/// Whether the loop around a load reads the same address again and again, until the value lets it leave.
bool is_polled(LoadInst& load, const LoopInfo& loops) {
    const Loop* loop = loops.getLoopFor(load.getParent());
    if (!loop) return false;
    SetVector<const Value*> sources;
    sources.insert(load.getPointerOperand());
    for (std::size_t i = 0; i < sources.size(); ++i) {
        const auto* source = dyn_cast<Instruction>(sources[i]);
        if (!source || !loop->contains(source)) continue;
        if (isa<PHINode>(source) && source->getParent() == loop->getHeader()) return false;
        sources.insert(source->op_begin(), source->op_end());
    }
    SetVector<const Instruction*> results;
    results.insert(&load);
    for (std::size_t i = 0; i < results.size(); ++i) {
        if (results[i]->isTerminator() && loop->isLoopExiting(results[i]->getParent())) return true;
        for (const User* user : results[i]->users())
            if (loop->contains(cast<Instruction>(user))) results.insert(cast<Instruction>(user));
    }
    return false;
}

} // namespace

void strengthen_volatiles(Function& kernel) {
    const DominatorTree tree(kernel);
    const LoopInfo loops(tree);
    std::set<const Value*> signals;
    std::vector<Instruction*> volatiles;
    for (Instruction& instruction : instructions(kernel)) {
        if (!isa<LoadInst, StoreInst, AtomicRMWInst, AtomicCmpXchgInst>(instruction)) continue;
        if (instruction.isVolatile() && !instruction.isAtomic()) volatiles.push_back(&instruction);
        auto* load = dyn_cast<LoadInst>(&instruction);
        if (instruction.isAtomic() || (load && load->isVolatile() && is_polled(*load, loops)))
            signals.insert(object_of(instruction));
    }
    for (Instruction* access : volatiles)
        if (const Value* object = object_of(*access); signals.contains(object) &&
                                                      !isa_and_nonnull<AllocaInst>(object) &&
                                                      !getLoadStoreType(access)->isAggregateType())
            make_atomic(*access, AtomicOrdering::Monotonic, kernel.getContext().getOrInsertSyncScopeID("device"));
}

void strengthen_first_guesses(Function& kernel) {
    for (Instruction& instruction : instructions(kernel)) {
        auto* swap = dyn_cast<AtomicCmpXchgInst>(&instruction);
        if (!swap) continue;
        SetVector<Value*> sources;
        sources.insert(swap->getCompareOperand());
        for (std::size_t i = 0; i < sources.size(); ++i) {
            if (isa<PHINode, CastInst>(sources[i]))
                sources.insert(cast<User>(sources[i])->op_begin(), cast<User>(sources[i])->op_end());
            if (auto* load = dyn_cast<LoadInst>(sources[i]);
                load && !load->isAtomic() && !load->getType()->isVectorTy() && object_of(*load) == object_of(*swap))
                make_atomic(*load, AtomicOrdering::Monotonic, swap->getSyncScopeID());
        }
    }
}

void strengthen_tickets(Function& kernel) {
    const DominatorTree tree(kernel);
    std::vector<const Instruction*> fences;
    for (const Instruction& instruction : instructions(kernel))
        if (isa<FenceInst>(instruction)) fences.push_back(&instruction);
    for (Instruction& instruction : instructions(kernel)) {
        auto* update = dyn_cast<AtomicRMWInst>(&instruction);
        if (!update || update->use_empty() || update->getOrdering() != AtomicOrdering::Monotonic) continue;
        if (none_of(fences, [&](const Instruction* fence) { return tree.dominates(fence, update); })) continue;
        update->setOrdering(AtomicOrdering::Acquire);
        for (Instruction& later : instructions(kernel))
            if (auto* reset = dyn_cast<StoreInst>(&later);
                reset && !reset->isAtomic() && reset->getOperand(0)->getType() == update->getType() &&
                reset->getPointerOperand()->stripPointerCasts() == update->getPointerOperand()->stripPointerCasts())
                make_atomic(*reset, AtomicOrdering::Monotonic, update->getSyncScopeID());
    }
}

void make_atomic(Instruction& access, AtomicOrdering order, SyncScope::ID scope) {
    const auto strengthen = [&](Value* part) {
        if (auto* load = dyn_cast<LoadInst>(part)) load->setAtomic(order, scope);
        else cast<StoreInst>(part)->setAtomic(order, scope);
    };
    Type* type = getLoadStoreType(&access);
    if (!type->isVectorTy()) return strengthen(&access);

    IRBuilder<> builder(&access);
    const auto bits = static_cast<unsigned>(access.getModule()->getDataLayout().getTypeSizeInBits(type));
    auto* parts = FixedVectorType::get(builder.getIntNTy(std::min(bits, 64U)), (bits + 63) / 64);
    const bool is_load = isa<LoadInst>(access);
    Value* whole = is_load ? Constant::getNullValue(parts) : builder.CreateBitCast(access.getOperand(0), parts);
    for (unsigned i = 0; i < parts->getNumElements(); ++i) {
        Value* pointer = builder.CreateConstGEP1_32(parts->getElementType(), getLoadStorePointerOperand(&access), i);
        Instruction* part = is_load ? static_cast<Instruction*>(builder.CreateLoad(parts->getElementType(), pointer))
                                    : builder.CreateStore(builder.CreateExtractElement(whole, i), pointer);
        strengthen(part);
        if (bits > 64) part->setMetadata(wide_marker, MDNode::get(access.getContext(), {}));
        if (is_load) whole = builder.CreateInsertElement(whole, part, i);
    }
    if (is_load) access.replaceAllUsesWith(builder.CreateBitCast(whole, type));
    access.eraseFromParent();
}

} // namespace ki::compiler
