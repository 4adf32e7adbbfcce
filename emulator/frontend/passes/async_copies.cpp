#include "frontend/passes/passes.hpp"

#include <llvm/Demangle/Demangle.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

namespace ki::frontend {
namespace {

using namespace llvm;

/// Pointers have no element type, so it is read from the first parameter in the mangled name.
FixedVectorType* element_type(const Function& callee) {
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

void expand(CallInst& call, const std::string& name) {
    Module& module = *call.getModule();
    IRBuilder<> builder(&call);
    Type* size = builder.getInt64Ty();
    Value* target = call.getArgOperand(0);
    Value* source = call.getArgOperand(1);
    Value* count = call.getArgOperand(2);
    Value* stride = call.arg_size() == 5 ? call.getArgOperand(3) : builder.getInt64(1);
    builder.CreateCall(
        module.getOrInsertFunction(intrinsic_prefix + name, FunctionType::get(builder.getVoidTy(), true)),
        {builder.CreatePtrToInt(target, size), builder.CreatePtrToInt(source, size), count, stride});

    const auto ask = [&](const char* query) {
        return builder.CreateCall(module.getOrInsertFunction(std::string(intrinsic_prefix) + query, size));
    };
    Value* rank = ask("get_present_rank");
    Value* items = ask("get_present_count");
    Value* share = builder.CreateAdd(
        builder.CreateUDiv(builder.CreateSub(builder.CreateSub(count, rank), builder.getInt64(1)), items),
        builder.getInt64(1));
    Instruction* guarded = SplitBlockAndInsertIfThen(builder.CreateICmpULT(rank, count), &call, false);
    const auto [body, round] = SplitBlockAndInsertSimpleForLoop(share, guarded);
    builder.SetInsertPoint(body);
    builder.SetCurrentDebugLocation(call.getDebugLoc());
    Value* packed = builder.CreateAdd(builder.CreateMul(round, items), rank);
    Value* spread = builder.CreateMul(packed, stride);
    const bool gathers = target->getType()->getPointerAddressSpace() == local_space;
    Type* element = element_type(*call.getCalledFunction());
    const Align alignment(module.getDataLayout().getTypeStoreSize(element));
    builder.CreateAlignedStore(
        builder.CreateAlignedLoad(element, builder.CreateGEP(element, source, gathers ? spread : packed), alignment),
        builder.CreateGEP(element, target, gathers ? packed : spread), alignment);
    call.replaceAllUsesWith(call.getArgOperand(call.arg_size() - 1));
    call.eraseFromParent();
}

} // namespace

void expand_async_copies(Function& function) {
    std::vector<CallInst*> copies;
    for (Instruction& instruction : instructions(function))
        if (builtin_called(instruction).starts_with("async_work_group_"))
            copies.push_back(cast<CallInst>(&instruction));
    for (CallInst* copy : copies) expand(*copy, builtin_called(*copy));
}

} // namespace ki::frontend
