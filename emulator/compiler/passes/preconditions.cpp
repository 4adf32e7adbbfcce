// Marks what the source leaves undefined, for the checkers.
#include "compiler/clang/source_index.hpp"
#include "compiler/passes/passes.hpp"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Module.h>
#include <llvm/Support/KnownBits.h>

namespace ki::compiler {
namespace {

using namespace llvm;

void mark_if(Function& function, function_ref<bool(const BinaryOperator&)> is_wanted) {
    // Our own library of built-ins has no positions.
    if (function.getSubprogram() == nullptr) return;
    for (Instruction& instruction : instructions(function))
        if (const auto* operation = dyn_cast<BinaryOperator>(&instruction);
            operation &&
            (operation->getType()->isIntOrIntVectorTy(32) || operation->getType()->isIntOrIntVectorTy(64)) &&
            is_wanted(*operation))
            instruction.setMetadata(undefined_marker, MDNode::get(function.getContext(), {}));
}

/// A step of one cannot overflow where a strict comparison has just shown that there is room, as in `i < n; i++`.
bool is_guarded_step(const Instruction& operation, const DominatorTree& tree) {
    constexpr unsigned max_users = 64;
    const Value* counter = operation.getOperand(0);
    const auto* step = dyn_cast<ConstantInt>(operation.getOperand(1));
    if (operation.getOpcode() == Instruction::Mul || !step || !(step->isOne() || step->isMinusOne()) ||
        isa<Constant>(counter) || counter->hasNUsesOrMore(max_users))
        return false;
    const bool goes_up = step->isOne() == (operation.getOpcode() == Instruction::Add);
    return any_of(counter->users(), [&](const User* user) {
        const auto* test = dyn_cast<ICmpInst>(user);
        if (!test || (test->getOperand(0) == counter ? test->getPredicate() : test->getSwappedPredicate()) !=
                         (goes_up ? CmpInst::ICMP_SLT : CmpInst::ICMP_SGT))
            return false;
        return any_of(test->users(), [&](const User* tester) {
            const auto* branch = dyn_cast<BranchInst>(tester);
            return branch &&
                   tree.dominates(BasicBlockEdge(branch->getParent(), branch->getSuccessor(0)), operation.getParent());
        });
    });
}

bool is_safe(const Instruction& operation, const DominatorTree& tree) {
    if (operation.isShift())
        return computeKnownBits(operation.getOperand(1), operation.getModule()->getDataLayout())
            .getMaxValue()
            .ult(operation.getType()->getScalarSizeInBits());
    return signed_overflow_of(operation) == OverflowResult::NeverOverflows || is_guarded_step(operation, tree);
}

} // namespace

void require(IRBuilderBase& builder, ir::Rule rule, Value* holds, Value* value, Value* limit, Value* pointer) {
    const auto wide = [&](Value* number) {
        return number ? builder.CreateSExtOrTrunc(number, builder.getInt64Ty()) : builder.getInt64(0);
    };
    builder.CreateCall(builder.GetInsertBlock()->getModule()->getOrInsertFunction(
                           std::string(intrinsic_prefix) + "require", FunctionType::get(builder.getVoidTy(), true)),
                       {builder.getInt32(static_cast<unsigned>(rule)), holds, wide(value), wide(limit),
                        pointer ? pointer : ConstantPointerNull::get(builder.getPtrTy())});
}

void mark_signed_arithmetic(Function& function, const SourceIndex& index) {
    mark_if(function, [&](const BinaryOperator& operation) {
        if (!isa<OverflowingBinaryOperator>(operation) || operation.isShift()) return false;
        if (operation.hasNoSignedWrap() || !operation.getType()->isVectorTy()) return operation.hasNoSignedWrap();
        // Clang gives that flag to scalars alone.
        const SourceIndex::Entry* const entry = index.find(operation.getDebugLoc().get());
        return entry != nullptr && entry->has_signed_vectors && !entry->has_unsigned_vectors;
    });
}

void mark_shifts(Function& function) {
    mark_if(function, [](const BinaryOperator& operation) { return operation.isShift(); });
}

bool may_fold_undefined(const Instruction& instruction) {
    if (!instruction.hasMetadata(undefined_marker)) return false;
    // A vector is left for the run.
    if (instruction.getType()->isVectorTy()) return true;
    const auto* a = dyn_cast<ConstantInt>(instruction.getOperand(0));
    const auto* b = dyn_cast<ConstantInt>(instruction.getOperand(1));
    if (!a || !b) return false;
    bool overflows = instruction.isShift() && b->getValue().uge(b->getBitWidth());
    if (instruction.getOpcode() == Instruction::Add) std::ignore = a->getValue().sadd_ov(b->getValue(), overflows);
    if (instruction.getOpcode() == Instruction::Sub) std::ignore = a->getValue().ssub_ov(b->getValue(), overflows);
    if (instruction.getOpcode() == Instruction::Mul) std::ignore = a->getValue().smul_ov(b->getValue(), overflows);
    return overflows;
}

void unmark_safe_arithmetic(Function& function) {
    const DominatorTree tree(function);
    for (Instruction& instruction : instructions(function))
        if (instruction.hasMetadata(undefined_marker) && is_safe(instruction, tree))
            instruction.setMetadata(undefined_marker, nullptr);
}

void restore_alignments(Function& function, const SourceIndex& index) {
    for (Instruction& instruction : instructions(function)) {
        if (!isa<LoadInst, StoreInst>(instruction) || !instruction.getDebugLoc()) continue;
        const SourceIndex::Entry* const entry = index.find(instruction.getDebugLoc().get());
        if (!entry ||
            entry->cast_size !=
                function.getParent()->getDataLayout().getTypeAllocSize(getLoadStoreType(&instruction)) ||
            entry->cast_alignment <= getLoadStoreAlignment(&instruction).value())
            continue;
        if (auto* load = dyn_cast<LoadInst>(&instruction)) load->setAlignment(Align(entry->cast_alignment));
        else cast<StoreInst>(instruction).setAlignment(Align(entry->cast_alignment));
    }
}

void restore_conversions(Function& function) {
    for (Instruction& instruction : make_early_inc_range(instructions(function))) {
        const auto* call = dyn_cast<IntrinsicInst>(&instruction);
        if (!call ||
            (call->getIntrinsicID() != Intrinsic::fptosi_sat && call->getIntrinsicID() != Intrinsic::fptoui_sat))
            continue;
        CastInst* plain = CastInst::Create(call->getIntrinsicID() == Intrinsic::fptosi_sat ? Instruction::FPToSI
                                                                                           : Instruction::FPToUI,
                                           call->getArgOperand(0), call->getType(), "", before(instruction));
        plain->setDebugLoc(call->getDebugLoc());
        instruction.replaceAllUsesWith(plain);
        instruction.eraseFromParent();
    }
}

} // namespace ki::compiler
