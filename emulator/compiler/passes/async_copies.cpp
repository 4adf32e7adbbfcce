#include "compiler/passes/passes.hpp"

#include <llvm/Demangle/Demangle.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

namespace ki::compiler {
namespace {

using namespace llvm;

constexpr std::uint64_t max_unrolled_events = 16;

/// Pointers have no element type, so it is read from the first parameter in the mangled name.
Type* element_type(const CallInst& call) {
    if (const MDNode* marked = call.getMetadata(element_marker)) {
        Type* type = cast<ConstantAsMetadata>(marked->getOperand(0))->getType();
        const auto* vector = dyn_cast<FixedVectorType>(type);
        return vector ? FixedVectorType::get(vector->getElementType(), std::bit_ceil(vector->getNumElements())) : type;
    }
    const Function& callee = *call.getCalledFunction();
    const std::string declaration = demangle(callee.getName());
    const StringRef first = StringRef(declaration).split('(').second.split(',').first;
    unsigned bits = 32;
    if (first.contains("char")) bits = 8;
    if (first.contains("short") || first.contains("half")) bits = 16;
    if (first.contains("long") || first.contains("double")) bits = 64;
    unsigned width = 1;
    first.split('[').second.split(']').first.getAsInteger(10, width);
    return FixedVectorType::get(Type::getIntNTy(callee.getContext(), bits), std::bit_ceil(width));
}

CallInst* call_builtin(IRBuilder<>& builder, const std::string& name, Type* result, ArrayRef<Value*> arguments) {
    Module& module = *builder.GetInsertBlock()->getModule();
    return builder.CreateCall(module.getOrInsertFunction(intrinsic_prefix + name, FunctionType::get(result, true)),
                              arguments);
}

/// `issued` counts the item's copies so far.
void expand_copy(CallInst& call, const std::string& name, AllocaInst& issued) {
    Module& module = *call.getModule();
    IRBuilder<> builder(&call);
    Type* size = builder.getInt64Ty();
    Value* target = call.getArgOperand(0);
    Value* source = call.getArgOperand(1);
    Value* count = call.getArgOperand(2);
    Value* stride = call.arg_size() == 5 ? call.getArgOperand(3) : builder.getInt64(1);
    call_builtin(builder, name, builder.getVoidTy(),
                 {builder.CreatePtrToInt(target, size), builder.CreatePtrToInt(source, size), count, stride,
                  call.getArgOperand(call.arg_size() - 1)});
    require(builder, ir::Rule::CopyStride, builder.CreateIsNotNull(stride));
    Value* number = builder.CreateAdd(builder.CreateLoad(size, &issued), builder.getInt64(1));
    builder.CreateStore(number, &issued);
    Value* event = call_builtin(builder, "issue", call.getType(), {call.getArgOperand(call.arg_size() - 1), number});

    Value* rank = call_builtin(builder, "get_present_rank", size, {});
    Value* items = call_builtin(builder, "get_present_count", size, {});
    Value* share = builder.CreateAdd(
        builder.CreateUDiv(builder.CreateSub(builder.CreateSub(count, rank), builder.getInt64(1)), items),
        builder.getInt64(1));
    Instruction* guarded = SplitBlockAndInsertIfThen(builder.CreateICmpULT(rank, count), &call, false);
    const auto [body, round] = SplitBlockAndInsertSimpleForLoop(share, before(*guarded));
    builder.SetInsertPoint(body);
    builder.SetCurrentDebugLocation(call.getDebugLoc());
    Value* packed = builder.CreateAdd(builder.CreateMul(round, items), rank);
    Value* spread = builder.CreateMul(packed, stride);
    const bool gathers = target->getType()->getPointerAddressSpace() == local_space;
    Type* element = element_type(call);
    const Align alignment = module.getDataLayout().getABITypeAlign(element);
    Instruction* load =
        builder.CreateAlignedLoad(element, builder.CreateGEP(element, source, gathers ? spread : packed), alignment);
    Instruction* store =
        builder.CreateAlignedStore(load, builder.CreateGEP(element, target, gathers ? packed : spread), alignment);
    for (Instruction* access : {load, store}) access->setMetadata(async_marker, MDNode::get(call.getContext(), {}));

    call.replaceAllUsesWith(event);
    call.eraseFromParent();
}

void expand_wait(CallInst& call) {
    IRBuilder<> builder(call.getNextNode());
    const auto await = [&](Value* index) {
        builder.SetCurrentDebugLocation(call.getDebugLoc());
        Type* event = TargetExtType::get(call.getContext(), "spirv.Event");
        Value* address = builder.CreateGEP(builder.getInt64Ty(), call.getArgOperand(1), index);
        Value* const awaited = builder.CreateLoad(event, address);
        // The items meet again for each event, which must be the same in all.
        call_builtin(builder, "wait_group_events", builder.getVoidTy(), {awaited});
        call_builtin(builder, "await", builder.getVoidTy(), {awaited});
    };
    Value* count = call.getArgOperand(0);
    if (const auto* known = dyn_cast<ConstantInt>(count); known && known->getZExtValue() <= max_unrolled_events) {
        for (std::uint64_t i = 0; i < known->getZExtValue(); ++i) await(builder.getInt64(i));
    } else {
        Value* has_any = builder.CreateICmpSGT(count, builder.getInt32(0));
        const auto [body, index] = SplitBlockAndInsertSimpleForLoop(
            count, before(*SplitBlockAndInsertIfThen(has_any, &*builder.GetInsertPoint(), false)));
        builder.SetInsertPoint(body);
        await(index);
    }
}

} // namespace

void mark_element(CallInst& copy, Type* element) {
    copy.setMetadata(element_marker,
                     MDNode::get(copy.getContext(), ConstantAsMetadata::get(PoisonValue::get(element))));
}

void expand_async_copies(Function& function) {
    std::vector<CallInst*> copies;
    std::vector<CallInst*> waits;
    for (Instruction& instruction : instructions(function)) {
        const std::string name = builtin_called(instruction);
        if (name.starts_with("async_work_group_")) copies.push_back(cast<CallInst>(&instruction));
        if (name == "wait_group_events") waits.push_back(cast<CallInst>(&instruction));
    }
    for (CallInst* wait : waits) expand_wait(*wait);
    if (copies.empty()) return;
    IRBuilder<> builder(&function.getEntryBlock(), function.getEntryBlock().begin());
    AllocaInst* issued = builder.CreateAlloca(builder.getInt64Ty());
    builder.SetInsertPointPastAllocas(&function);
    builder.CreateStore(builder.getInt64(0), issued);
    for (CallInst* copy : copies) expand_copy(*copy, builtin_called(*copy), *issued);
}

} // namespace ki::compiler
