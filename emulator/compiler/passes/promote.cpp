// SROA takes an access outside a variable to be undefined behaviour, and deletes it. So each round first hides from
// it all variables that are not proven safe; folding constants afterwards may prove more of them.
#include "compiler/passes/cpp_passes.hpp"
#include "compiler/passes/passes.hpp"
#include "compiler/passes/run_pass.hpp"

#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/Analysis/ConstantFolding.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/PatternMatch.h>
#include <llvm/Transforms/Scalar/SROA.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <llvm/Transforms/Utils/Local.h>

namespace ki::compiler {
namespace {

using namespace llvm;

/// Larger variables stay in memory: SROA would gain little, and is slow on them.
constexpr std::uint64_t max_promoted_size = 4096;
constexpr int max_rounds = 64;
constexpr const char* tried_marker = "ki.tried";

class SafetyProof {
public:
    SafetyProof(const DataLayout& layout, std::uint64_t size, Align alignment)
        : m_layout(layout), m_size(size), m_alignment(alignment) {}

    /// Whether every use of `pointer` is a plain, aligned access at a constant offset within the variable.
    bool holds_for(const Value& pointer, std::uint64_t offset) const {
        return all_of(pointer.uses(), [&](const Use& use) { return holds_for(use, offset); });
    }

private:
    bool fits(std::uint64_t offset, std::uint64_t size, Align alignment) const {
        return offset <= m_size && size <= m_size - offset && isAligned(alignment, offset) && alignment <= m_alignment;
    }

    bool holds_for(const Use& use, std::uint64_t offset) const {
        const User* user = use.getUser();
        if (is_note(*user)) return true;
        if (const auto* load = dyn_cast<LoadInst>(user))
            return load->isSimple() && fits(offset, m_layout.getTypeStoreSize(load->getType()), load->getAlign());
        if (const auto* store = dyn_cast<StoreInst>(user))
            return store->isSimple() && use.getOperandNo() == StoreInst::getPointerOperandIndex() &&
                   fits(offset, m_layout.getTypeStoreSize(store->getValueOperand()->getType()), store->getAlign());
        if (const auto* block = dyn_cast<MemIntrinsic>(user)) {
            const auto* length = dyn_cast<ConstantInt>(block->getLength());
            return length && !block->isVolatile() && fits(offset, length->getZExtValue(), Align());
        }
        if (const auto* element = dyn_cast<GetElementPtrInst>(user)) {
            APInt step(64, 0);
            const std::uint64_t limit = subscript_limit(*element);
            return element->accumulateConstantOffset(m_layout, step) &&
                   (limit == 0 || cast<ConstantInt>(element->getOperand(2))->getZExtValue() < limit) &&
                   holds_for(*user, offset + step.getZExtValue());
        }
        return isa<AddrSpaceCastInst, BitCastInst>(user) && holds_for(*user, offset);
    }

    const DataLayout& m_layout;
    std::uint64_t m_size;
    Align m_alignment;
};

void copy_struct_arguments(Function& function) {
    IRBuilder<> builder(&function.getEntryBlock(), function.getEntryBlock().begin());
    for (Argument& argument : function.args()) {
        if (!argument.hasByValAttr() || argument.use_empty()) continue;
        AllocaInst* copy = builder.CreateAlloca(argument.getParamByValType(), nullptr, argument.getName() + ".copy");
        copy->setAlignment(argument.getParamAlign().valueOrOne());
        argument.replaceAllUsesWith(copy);
        builder.CreateMemCpy(copy, copy->getAlign(), &argument, copy->getAlign(),
                             function.getParent()->getDataLayout().getTypeAllocSize(argument.getParamByValType()));
    }
}

/// Returns whether there was anything to promote.
bool promote_safe_variables(Function& function) {
    Module& module = *function.getParent();
    IRBuilder<> builder(function.getContext());

    const FunctionCallee hide = module.getOrInsertFunction("ki.hide", FunctionType::get(builder.getVoidTy(), true));

    std::vector<Instruction*> hidden;
    bool found = false;
    std::vector<AllocaInst*> variables;
    for (Instruction& instruction : function.getEntryBlock())
        if (auto* variable = dyn_cast<AllocaInst>(&instruction)) variables.push_back(variable);
    for (AllocaInst* variable : variables) {
        const std::uint64_t size = variable->getAllocationSize(module.getDataLayout()).value_or(TypeSize::getFixed(0));
        builder.SetInsertPoint(variable->getParent(), std::next(variable->getIterator()));
        if (size == 0 || size > max_promoted_size || variable->hasMetadata(tried_marker) ||
            !SafetyProof(module.getDataLayout(), size, variable->getAlign()).holds_for(*variable, 0)) {
            hidden.push_back(builder.CreateCall(hide, {variable}));
            continue;
        }
        found = true;
        mirror_writes(*variable);
        const Birth birth = birth_of(*variable);
        const auto forget = [&] {
            if (Type* type = variable->getAllocatedType(); type->isSingleValueType())
                builder.CreateStore(builder.CreateLoad(type, birth.unwritten), variable)
                    ->setAlignment(variable->getAlign());
            else builder.CreateMemCpy(variable, Align(), birth.unwritten, Align(), size);
        };
        forget();
        if (!birth.again_before) continue;
        builder.SetInsertPoint(birth.again_before);
        forget();
    }
    if (found) run_pass(SROAPass(SROAOptions::PreserveCFG), function);

    SmallPtrSet<Value*, 16> untried;
    for (Instruction* call : hidden) {
        untried.insert(call->getOperand(0));
        call->eraseFromParent();
    }
    // What SROA leaves of a variable, such as its padding, stays in memory.
    for (Instruction& instruction : make_early_inc_range(instructions(function))) {
        if (isa<AllocaInst>(instruction) && !untried.contains(&instruction))
            instruction.setMetadata(tried_marker, MDNode::get(function.getContext(), {}));
        if (auto* copy = dyn_cast<MemCpyInst>(&instruction);
            copy && getUnderlyingObject(copy->getSource())->getName().starts_with(unwritten_marker))
            copy->eraseFromParent();
    }
    return found;
}

void fold_constants(Function& function) {
    for (BasicBlock* block : ReversePostOrderTraversal<Function*>(&function)) {
        for (Instruction& instruction : make_early_inc_range(*block)) {
            // A small struct is returned as one value, which would hide the object of a pointer in it.
            if (auto* member = dyn_cast<ExtractValueInst>(&instruction)) {
                if (Value* inserted = FindInsertedValue(member->getAggregateOperand(), member->getIndices()))
                    member->replaceAllUsesWith(inserted);
                continue;
            }
            // So would a pointer that has been through an integer.
            if (Value* pointer = nullptr;
                PatternMatch::match(
                    &instruction, PatternMatch::m_IntToPtr(PatternMatch::m_PtrToInt(PatternMatch::m_Value(pointer)))) &&
                pointer->getType() == instruction.getType() && instruction.getOperand(0)->getType()->isIntegerTy(64)) {
                instruction.replaceAllUsesWith(pointer);
                continue;
            }
            // Folding a float cast would give LLVM's idea of an overflow, not the engines'.
            if (isa<LoadInst, CallBase, GetElementPtrInst, FPToSIInst, FPToUIInst>(instruction) ||
                may_fold_undefined(instruction))
                continue;
            Constant* value = ConstantFoldInstruction(&instruction, function.getParent()->getDataLayout());
            if (!value || isa<UndefValue, ConstantExpr>(value) || value->containsUndefOrPoisonElement()) continue;
            instruction.replaceAllUsesWith(value);
            instruction.eraseFromParent();
        }
        ConstantFoldTerminator(block);
    }
    EliminateUnreachableBlocks(function);
}

} // namespace

void promote_variables(Function& function) {
    for (Instruction& instruction : instructions(function)) instruction.dropPoisonGeneratingFlags();
    copy_struct_arguments(function);
    for (int round = 0; round < max_rounds && (promote_scalars(function) || split_loads_of_choices(function) ||
                                               promote_safe_variables(function));
         ++round)
        fold_constants(function);
}

} // namespace ki::compiler
