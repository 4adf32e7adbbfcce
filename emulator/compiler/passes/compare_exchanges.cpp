#include "compiler/passes/passes.hpp"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

namespace ki::compiler {
namespace {

using namespace llvm;

void expand(CallInst& call) {
    IRBuilder<> builder(&call);
    SmallVector<Value*> arguments(call.args());
    Value* const place = arguments[1];
    Type* const type = arguments[2]->getType();
    Type* const bits = builder.getIntNTy(call.getModule()->getDataLayout().getTypeSizeInBits(type));
    arguments[1] = builder.CreateLoad(bits, place);
    arguments[2] = builder.CreateBitOrPointerCast(arguments[2], bits);
    Value* const old = builder.CreateCall(
        call.getModule()->getOrInsertFunction(std::string(intrinsic_prefix) +
                                                  (bits->isIntegerTy(64) ? "compare_exchange_64" : "compare_exchange"),
                                              FunctionType::get(bits, true)),
        arguments);
    Value* const has_failed = builder.CreateICmpNE(old, arguments[1]);
    call.replaceAllUsesWith(builder.CreateZExt(builder.CreateNot(has_failed), call.getType()));
    IRBuilder<>(SplitBlockAndInsertIfThen(has_failed, &call, false)).CreateStore(old, place);
    call.eraseFromParent();
}

} // namespace

void expand_compare_exchanges(Function& function) {
    std::vector<CallInst*> calls;
    for (Instruction& instruction : instructions(function))
        if (builtin_called(instruction).starts_with("atomic_compare_exchange_") &&
            cast<CallBase>(instruction).arg_size() >= 3)
            calls.push_back(cast<CallInst>(&instruction));
    for (CallInst* call : calls) expand(*call);
}

} // namespace ki::compiler
