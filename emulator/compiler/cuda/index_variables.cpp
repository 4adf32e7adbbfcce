#include "compiler/cuda/passes.hpp"

#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/ReplaceConstant.h>

namespace ki::compiler {

using namespace llvm;

namespace {

constexpr unsigned dimensions = 3;

Value* read_register(IRBuilder<>& builder, const char* name, std::uint64_t dimension) {
    const std::string intrinsic = std::string("llvm.nvvm.read.ptx.sreg.") + name + "." + "xyz"[dimension];
    return builder.CreateCall(
        builder.GetInsertBlock()->getModule()->getOrInsertFunction(intrinsic, builder.getInt32Ty()));
}

void replace_loads(Function& function, const GlobalVariable& variable, const char* name) {
    for (Instruction& instruction : make_early_inc_range(instructions(function))) {
        auto* load = dyn_cast<LoadInst>(&instruction);
        if (!load || !load->getType()->isIntegerTy(32) || !isa<Constant>(load->getPointerOperand())) continue;
        APInt offset(64, 0);
        if (load->getPointerOperand()->stripAndAccumulateConstantOffsets(function.getParent()->getDataLayout(), offset,
                                                                         true) != &variable ||
            offset.urem(4) != 0 || offset.uge(4 * dimensions))
            continue;
        IRBuilder<> builder(load);
        load->replaceAllUsesWith(read_register(builder, name, offset.getZExtValue() / 4));
        load->eraseFromParent();
    }
}

/// A function that copies the variable, or passes a reference to it, gets one of its own.
void replace_by_copy(Instruction& user, GlobalVariable& variable, const char* name) {
    Function& function = *user.getFunction();
    IRBuilder<> builder(&function.getEntryBlock(), function.getEntryBlock().begin());
    AllocaInst* copy = builder.CreateAlloca(variable.getValueType(), nullptr, variable.getName());
    builder.SetInsertPoint(&user);
    for (unsigned dimension = 0; dimension < dimensions; ++dimension)
        builder.CreateStore(read_register(builder, name, dimension),
                            builder.CreateConstGEP1_32(builder.getInt32Ty(), copy, dimension));
    user.replaceAllUsesWith(copy);
    user.eraseFromParent();
}

} // namespace

void read_index_variables(Module& module) {
    for (const auto& [symbol, name] :
         {std::pair("threadIdx", "tid"), {"blockIdx", "ctaid"}, {"blockDim", "ntid"}, {"gridDim", "nctaid"}}) {
        GlobalVariable* variable = module.getNamedGlobal(symbol);
        if (!variable || !variable->isDeclaration()) continue;
        for (Function& function : module) replace_loads(function, *variable, name);
        variable->removeDeadConstantUsers();
        convertUsersOfConstantsToInstructions({variable});
        // Clang casts the variable's address to a generic one for every use.
        for (User* user : make_early_inc_range(variable->users()))
            if (auto* cast = dyn_cast<AddrSpaceCastInst>(user)) replace_by_copy(*cast, *variable, name);
    }
}

} // namespace ki::compiler
