#include "compiler/passes/blocks.hpp"

#include "compiler/modules/modules.hpp"

#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>

namespace ki::compiler {
namespace {

using namespace llvm;

constexpr StringLiteral block_infix = "_block_invoke";

/// Clang's code for a block reads each capture as a member of this. Its size, alignment and address come first.
Type* captures_of(Function& invoke) {
    for (Instruction& instruction : instructions(invoke))
        if (auto* member = dyn_cast<GetElementPtrInst>(&instruction);
            member && member->getPointerOperand() == invoke.getArg(0))
            return member->getSourceElementType();
    return ArrayType::get(Type::getInt64Ty(invoke.getContext()), 2);
}

/// Clang calls a block directly, so its address is only ever stored or passed on.
void replace_address(Function& function, std::uint64_t number) {
    for (User* user : make_early_inc_range(function.users()))
        if (auto* address = dyn_cast<ConstantExpr>(user))
            address->replaceAllUsesWith(ConstantExpr::getIntToPtr(
                ConstantInt::get(Type::getInt64Ty(function.getContext()), number), address->getType()));
}

KernelDeclaration make_kernel(Function& invoke, std::size_t number) {
    LLVMContext& context = invoke.getContext();
    SmallVector<Type*> types(invoke.getFunctionType()->params());
    types[0] = PointerType::getUnqual(context);
    Function* const kernel =
        Function::Create(FunctionType::get(Type::getVoidTy(context), types, false), GlobalValue::ExternalLinkage,
                         "ki.block." + std::to_string(number), invoke.getParent());
    kernel->addParamAttr(0, Attribute::getWithByValType(context, captures_of(invoke)));
    kernel->addParamAttr(0, Attribute::getWithAlignment(context, Align(ir::max_alignment)));
    IRBuilder<> builder(BasicBlock::Create(context, "", kernel));
    SmallVector<Value*> arguments(make_pointer_range(kernel->args()));
    arguments[0] = builder.CreateAddrSpaceCast(arguments[0], invoke.getArg(0)->getType());
    builder.CreateCall(&invoke, arguments);
    builder.CreateRetVoid();

    EntryPoint entry{kernel->getName().str(), kernel, {{"captures"}}};
    while (entry.parameters.size() < types.size()) entry.parameters.push_back({"", builder.getInt8Ty()});
    KernelDeclaration declared = declare_kernel(entry);
    declared.kernel.name = invoke.getName().ltrim('_').split(block_infix).first.str() + "_block";
    return declared;
}

} // namespace

std::vector<KernelDeclaration> number_blocks(Module& module) {
    std::vector<Function*> functions;
    for (Function& function : module)
        if (!function.isDeclaration() && function.getName().contains(block_infix)) functions.push_back(&function);
    std::vector<KernelDeclaration> blocks;
    for (Function* function : functions) {
        const bool is_kernel = function->getCallingConv() == CallingConv::SPIR_KERNEL;
        replace_address(*function, is_kernel ? blocks.size() : 0);
        for (Instruction& instruction : instructions(*function))
            if (auto* call = dyn_cast<CallInst>(&instruction); call && is_kernel)
                blocks.push_back(make_kernel(*call->getCalledFunction(), blocks.size()));
    }
    return blocks;
}

} // namespace ki::compiler
