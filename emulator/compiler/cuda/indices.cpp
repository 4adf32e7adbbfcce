// What follows from a kernel's use of its indices.
#include "compiler/builtins/builtins.hpp"
#include "compiler/cuda/passes.hpp"
#include "compiler/passes/passes.hpp"

#include <llvm/Analysis/IteratedDominanceFrontier.h>
#include <llvm/Analysis/PostDominators.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/PatternMatch.h>

namespace ki::compiler {

using namespace llvm;

namespace {

/// Returns the dimension, if the value is that query cut to 32 bits, and perhaps widened again.
Value* dimension_of(Value* value, StringRef query) {
    using namespace PatternMatch;
    Instruction* call = nullptr;
    return match(value, m_ZExtOrSelf(m_Trunc(m_Instruction(call)))) && builtin_called(*call) == query
               ? call->getOperand(0)
               : nullptr;
}

/// An operation that may overflow stays, so that it is checked.
bool is_plain(const Value& value, unsigned opcode) {
    const auto* operation = dyn_cast<BinaryOperator>(&value);
    return operation && operation->getOpcode() == opcode && !operation->hasMetadata(undefined_marker);
}

/// The same for a product of that query and the block's size.
Value* dimension_of_product(Value* value, StringRef query) {
    if (!is_plain(*value, Instruction::Mul)) return nullptr;
    for (unsigned side = 0; side < 2; ++side)
        if (Value* dimension = dimension_of(cast<User>(value)->getOperand(side), query);
            dimension && dimension == dimension_of(cast<User>(value)->getOperand(1 - side), "get_local_size"))
            return dimension;
    return nullptr;
}

void replace_by_query(Instruction& instruction, const char* query, Value* dimension) {
    IRBuilder<> builder(&instruction);
    instruction.replaceAllUsesWith(
        builder.CreateTrunc(call_builtin(builder, query, {dimension}, builder.getInt64Ty()), instruction.getType()));
}

/// Whether a value may differ within a block even if its operands do not.
bool may_differ(const Value* value) {
    const auto* instruction = dyn_cast<Instruction>(value);
    if (!instruction) return false;
    if (const auto* load = dyn_cast<LoadInst>(value); load && load->isSimple())
        return !isa<Argument, GlobalVariable>(getUnderlyingObject(load->getPointerOperand(), 0));
    if (!isa<CallBase>(value)) return instruction->mayReadFromMemory();
    const std::string name = builtin_called(*instruction);
    return may_synchronize(name) || (name.ends_with("_id") && name != "get_group_id");
}

} // namespace

void recognize_global_ids(Function& kernel) {
    for (Instruction& instruction : instructions(kernel)) {
        if (Value* dimension = dimension_of_product(&instruction, "get_num_groups"))
            replace_by_query(instruction, "get_global_size", dimension);
        for (unsigned side = 0; side < 2 && is_plain(instruction, Instruction::Add); ++side)
            if (Value* dimension = dimension_of(instruction.getOperand(side), "get_local_id");
                dimension && dimension == dimension_of_product(instruction.getOperand(1 - side), "get_group_id"))
                replace_by_query(instruction, "get_global_id", dimension);
    }
}

void align_barriers(Function& kernel) {
    constexpr unsigned is_aligned = 2;
    std::vector<Instruction*> barriers;
    for (Instruction& instruction : instructions(kernel))
        if (builtin_called(instruction) == named_barrier &&
            cast<ConstantInt>(instruction.getOperand(is_aligned))->isZero())
            barriers.push_back(&instruction);
    if (barriers.empty()) return;

    const auto divergent = divergent_blocks(kernel, may_differ);
    // A thread that leaves the kernel is missed at no barrier, so a branch to the end decides nothing.
    const auto parts_threads = [&](BasicBlock* block) {
        return divergent.contains(block) && none_of(successors(block), leads_to_end);
    };
    PostDominatorTree post_dominators(kernel);
    for (Instruction* barrier : barriers) {
        const SmallPtrSet<BasicBlock*, 1> own{barrier->getParent()};
        ReverseIDFCalculator frontier(post_dominators);
        frontier.setDefiningBlocks(own);
        SmallVector<BasicBlock*> deciders;
        frontier.calculate(deciders);
        if (none_of(deciders, parts_threads))
            barrier->setOperand(is_aligned, ConstantInt::getTrue(kernel.getContext()));
    }
}

} // namespace ki::compiler
