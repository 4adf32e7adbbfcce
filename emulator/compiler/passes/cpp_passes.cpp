#include "compiler/passes/cpp_passes.hpp"

#include "compiler/passes/passes.hpp"
#include "support/error.hpp"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <llvm/Transforms/Utils/Local.h>

namespace ki::compiler {
namespace {

using namespace llvm;

std::vector<CallInst*> calls_of(Function& function, const std::string& builtin) {
    const Function* callee = function.getParent()->getFunction(intrinsic_prefix + builtin);
    std::vector<CallInst*> calls;
    for (Instruction& instruction : instructions(function))
        if (auto* call = dyn_cast<CallInst>(&instruction); call && callee && call->getCalledFunction() == callee)
            calls.push_back(call);
    return calls;
}

void replace(Instruction& old, Value* value) {
    old.replaceAllUsesWith(value);
    old.eraseFromParent();
}

std::optional<std::uint64_t> constant_argument(const CallInst& call, unsigned index) {
    const auto* constant = dyn_cast<ConstantInt>(call.getArgOperand(index));
    return constant ? std::optional(constant->getZExtValue()) : std::nullopt;
}

bool never_returns(const Instruction& instruction) {
    const auto* call = dyn_cast<CallInst>(&instruction);
    return call && (call->doesNotReturn() || builtin_called(*call) == "__cxa_allocate_exception");
}

/// The one load that uses a phi node of pointers, if it can be made at the end of each predecessor instead.
LoadInst* movable_load(PHINode& choice) {
    auto* load = choice.hasOneUser() ? dyn_cast<LoadInst>(choice.user_back()) : nullptr;
    const auto is_variable = [](const Value* pointer) { return isa<AllocaInst>(getUnderlyingObject(pointer)); };
    if (!load || !load->isSimple() || load->getParent() != choice.getParent() ||
        none_of(choice.incoming_values(), is_variable) ||
        any_of(choice.blocks(), [](const BasicBlock* from) { return !from->getSingleSuccessor(); }))
        return nullptr;
    for (const Instruction* between = &choice; between != load; between = between->getNextNode())
        if (between->mayWriteToMemory()) return nullptr;
    return load;
}

void resolve_step(CallInst& call) {
    IRBuilder<> builder(&call);
    Value* start = call.getArgOperand(0);
    Value* index = call.getArgOperand(1);
    const auto extent = constant_argument(call, 2);
    const auto stride = constant_argument(call, 3);
    Type* element = stride ? static_cast<Type*>(ArrayType::get(builder.getInt8Ty(), *stride)) : builder.getInt8Ty();
    if (extent.value_or(0) > 0 && stride) {
        auto* subscript = builder.Insert(
            GetElementPtrInst::Create(ArrayType::get(element, *extent), start, {builder.getInt64(0), index}));
        subscript->setMetadata(subscript_marker, MDNode::get(call.getContext(), {}));
        replace(call, subscript);
        return;
    }
    builder.CreateCall(call.getModule()->getOrInsertFunction(std::string(intrinsic_prefix) + "check_index",
                                                             FunctionType::get(builder.getVoidTy(), true)),
                       {start, index, call.getArgOperand(2)});
    replace(call, builder.CreateGEP(element, start, stride ? index : builder.CreateMul(index, call.getArgOperand(3))));
}

} // namespace

void remove_exceptions(Function& function) {
    if (function.isDeclaration()) return;
    for (BasicBlock& block : function)
        if (auto* invoke = dyn_cast<InvokeInst>(block.getTerminator())) changeToCall(invoke);
    for (BasicBlock& block : function)
        if (const auto found = find_if(block, never_returns); found != block.end()) changeToUnreachable(&*found);
    EliminateUnreachableBlocks(function);
    function.setPersonalityFn(nullptr);
}

Function& bind_arguments(Function& entry, const ir::Kernel& kernel) {
    const std::vector<Type*> pointers(kernel.parameters.size(), PointerType::getUnqual(entry.getContext()));
    Function& bound = *Function::Create(FunctionType::get(entry.getReturnType(), pointers, false),
                                        GlobalValue::InternalLinkage, "", entry.getParent());
    bound.splice(bound.begin(), &entry);
    bound.setSubprogram(entry.getSubprogram());
    entry.eraseFromParent();
    for (CallInst* call : calls_of(bound, "argument"))
        replace(*call, bound.getArg(static_cast<unsigned>(constant_argument(*call, 0).value())));
    return bound;
}

bool split_loads_of_choices(Function& function) {
    merge_straight_runs(function);
    bool changed = false;
    for (BasicBlock& block : function) {
        for (PHINode& choice : make_early_inc_range(block.phis())) {
            LoadInst* load = movable_load(choice);
            if (!load) continue;
            PHINode* loaded = PHINode::Create(load->getType(), choice.getNumIncomingValues(), "", before(choice));
            for (const auto [pointer, from] : zip(choice.incoming_values(), choice.blocks())) {
                Instruction* copy = load->clone();
                copy->setOperand(LoadInst::getPointerOperandIndex(), pointer);
                copy->insertBefore(before(*from->getTerminator()));
                loaded->addIncoming(copy, from);
            }
            replace(*load, loaded);
            choice.eraseFromParent();
            changed = true;
        }
    }
    return changed;
}

void resolve_memory_builtins(Function& function) {
    for (CallInst* call : calls_of(function, "step")) resolve_step(*call);
    for (CallInst* call : calls_of(function, "local")) {
        const auto size = constant_argument(*call, 0);
        const auto count = constant_argument(*call, 1);
        if (!size || !count) throw Unsupported("the size of local memory must be a constant");
        // As an element, an array of bytes would count as further dimensions.
        Type* element = StructType::get(ArrayType::get(Type::getInt8Ty(call->getContext()), *size));
        Type* type = ArrayType::get(element, *count);
        auto* array =
            new GlobalVariable(*call->getModule(), type, false, GlobalValue::InternalLinkage, UndefValue::get(type),
                               "localmemory", nullptr, GlobalValue::NotThreadLocal, local_space);
        array->setMetadata(declared_marker, MDNode::get(call->getContext(), call->getDebugLoc().getAsMDNode()));
        replace(*call, ConstantExpr::getAddrSpaceCast(array, call->getType()));
    }
}

} // namespace ki::compiler
