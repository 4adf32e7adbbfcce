// The bytecode has the order and scope of an atomic as constants, so one that only the run can tell becomes a branch.
#include "compiler/passes/passes.hpp"

#include <llvm/IR/InstIterator.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

namespace ki::compiler {
namespace {

using namespace llvm;

/// Clang numbers orders and scopes from zero up to at most this, which is the strongest of each.
constexpr unsigned strongest = 5;

/// Returns the position of a call's first argument that is an order or a scope, all after it being such too.
unsigned first_order_of(const CallInst& call) {
    const std::string name = builtin_called(call);
    if (name == "atomic_work_item_fence") return 1;
    if (name.starts_with("compare_exchange")) return 3; // As expand_compare_exchanges leaves it.
    if (!name.starts_with("atomic_") || name.find("_explicit") == std::string::npos) return call.arg_size();
    return name.starts_with("atomic_load") || name.starts_with("atomic_flag") ? 1 : 2;
}

void split_from(CallInst& call, unsigned position) {
    if (position >= call.arg_size()) return;
    Value* const given = call.getArgOperand(position);
    if (!isa<Constant>(given) && given->getType()->isIntegerTy()) {
        for (unsigned value = 0; value < strongest; ++value) {
            Constant* const known = ConstantInt::get(given->getType(), value);
            Instruction* if_equal = nullptr;
            Instruction* otherwise = nullptr;
            SplitBlockAndInsertIfThenElse(IRBuilder<>(&call).CreateICmpEQ(given, known), &call, &if_equal, &otherwise);
            auto* const copy = cast<CallInst>(call.clone());
            copy->setArgOperand(position, known);
            copy->insertBefore(before(*if_equal));
            if (!call.getType()->isVoidTy()) {
                PHINode* const result = PHINode::Create(call.getType(), 2, "", before(call.getParent()->front()));
                call.replaceAllUsesWith(result);
                result->addIncoming(copy, if_equal->getParent());
                result->addIncoming(&call, otherwise->getParent());
            }
            call.moveBefore(before(*otherwise));
            split_from(*copy, position + 1);
        }
        call.setArgOperand(position, ConstantInt::get(given->getType(), strongest));
    }
    split_from(call, position + 1);
}

} // namespace

void split_memory_orders(Function& function) {
    std::vector<CallInst*> calls;
    for (Instruction& instruction : instructions(function))
        if (auto* call = dyn_cast<CallInst>(&instruction); call && first_order_of(*call) < call->arg_size())
            calls.push_back(call);
    for (CallInst* call : calls) split_from(*call, first_order_of(*call));
}

} // namespace ki::compiler
