#include "compiler/passes/passes.hpp"
#include "compiler/passes/run_pass.hpp"

#include <llvm/ADT/MapVector.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <llvm/Transforms/Utils/FixIrreducible.h>
#include <llvm/Transforms/Utils/Local.h>

namespace ki::compiler {
namespace {

using namespace llvm;

void place_at_condition(BranchInst& branch) {
    const auto* condition = dyn_cast<Instruction>(branch.getCondition());
    if (condition && condition->getDebugLoc() && condition->getDebugLoc().getLine() != 0)
        branch.setDebugLoc(condition->getDebugLoc());
}

void separate_return(BranchInst& jump, const SourceIndex& index) {
    const SourceIndex::Entry* statement = index.find(jump.getDebugLoc());
    if (!statement || !statement->is_return || !leads_to_end(jump.getSuccessor(0))) return;
    IRBuilder<>(&jump).CreateRetVoid();
    jump.eraseFromParent();
}

/// Gives `target` one edge from `to` in place of all its edges from `from`.
void move_edges(BasicBlock& target, BasicBlock& from, BasicBlock& to) {
    for (PHINode& phi : target.phis()) {
        Value* value = phi.getIncomingValueForBlock(&from);
        for (unsigned i = phi.getNumIncomingValues(); i-- > 0;)
            if (phi.getIncomingBlock(i) == &from) phi.removeIncomingValue(i, false);
        phi.addIncoming(value, &to);
    }
}

void expand_switch(SwitchInst& choice) {
    MapVector<BasicBlock*, SmallVector<ConstantInt*>> labels;
    for (const auto& entry : choice.cases())
        if (entry.getCaseSuccessor() != choice.getDefaultDest())
            labels[entry.getCaseSuccessor()].push_back(entry.getCaseValue());

    BasicBlock& origin = *choice.getParent();
    IRBuilder<> builder(&choice);
    const auto next_block = [&] {
        return BasicBlock::Create(origin.getContext(), "", origin.getParent(), builder.GetInsertBlock()->getNextNode());
    };
    for (const auto& [target, values] : labels) {
        SmallVector<Value*> matches;
        for (ConstantInt* value : values) matches.push_back(builder.CreateICmpEQ(choice.getCondition(), value));
        BasicBlock* next = next_block();
        builder.CreateCondBr(builder.CreateOr(matches), target, next)
            ->setMetadata(case_marker, MDNode::get(origin.getContext(), {}));
        move_edges(*target, origin, *builder.GetInsertBlock());
        builder.SetInsertPoint(next);
    }
    builder.CreateBr(choice.getDefaultDest());
    move_edges(*choice.getDefaultDest(), origin, *builder.GetInsertBlock());
    choice.eraseFromParent();
}

} // namespace

// Inlining leaves some empty blocks on the way out.
bool leads_to_end(const BasicBlock* block) {
    constexpr int max_jumps = 32;
    for (int jumps = 0; jumps < max_jumps && block->size() == 1 && block->getSingleSuccessor(); ++jumps)
        block = block->getSingleSuccessor();
    return isa<ReturnInst>(block->front());
}

void normalize_branches(Function& function, const SourceIndex& index) {
    std::vector<Instruction*> terminators;
    for (BasicBlock& block : function) terminators.push_back(block.getTerminator());
    for (Instruction* terminator : terminators) {
        if (auto* choice = dyn_cast<SwitchInst>(terminator)) {
            expand_switch(*choice);
        } else if (auto* branch = dyn_cast<BranchInst>(terminator)) {
            if (branch->isConditional()) place_at_condition(*branch);
            else separate_return(*branch, index);
        }
    }
    // FixIrreducible needs the two targets of a branch to differ.
    for (BasicBlock& block : function)
        if (block.getTerminator()->getNumSuccessors() == 2) ConstantFoldTerminator(&block);
    EliminateUnreachableBlocks(function);
    run_pass(FixIrreduciblePass(), function);
}

} // namespace ki::compiler
