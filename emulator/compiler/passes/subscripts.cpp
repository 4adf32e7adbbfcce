#include "compiler/passes/passes.hpp"

#include <llvm/IR/Constants.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>

namespace ki::compiler {
namespace {

using namespace llvm;

/// Follows members and subscripts back from an access. Plain pointer arithmetic ends the walk: `&row[0]` is commonly
/// used to reach all rows.
void mark_chain(Value* pointer) {
    while (auto* element = dyn_cast<GetElementPtrInst>(pointer)) {
        const auto* first = element->getNumIndices() == 2 ? dyn_cast<ConstantInt>(element->getOperand(1)) : nullptr;
        if (!first || !first->isZero()) return;
        // An array of one element at the end of a struct traditionally stands for any number.
        if (Type* type = element->getSourceElementType(); type->isArrayTy() && type->getArrayNumElements() > 1)
            element->setMetadata(subscript_marker, MDNode::get(element->getContext(), {}));
        pointer = element->getPointerOperand();
    }
}

} // namespace

void mark_subscripts(Function& function) {
    for (Instruction& instruction : instructions(function)) {
        if (Value* pointer = getLoadStorePointerOperand(&instruction)) mark_chain(pointer);
        if (auto* copy = dyn_cast<MemTransferInst>(&instruction); copy && isa<ConstantInt>(copy->getLength())) {
            mark_chain(copy->getRawDest());
            mark_chain(copy->getRawSource());
        }
    }
}

std::uint64_t subscript_limit(const Value& element) {
    const auto* marked = dyn_cast<GetElementPtrInst>(&element);
    return marked && marked->hasMetadata(subscript_marker) ? marked->getSourceElementType()->getArrayNumElements() : 0;
}

} // namespace ki::compiler
