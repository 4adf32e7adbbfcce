// Where the life of a variable starts. One that is declared in a loop forgets its value on each pass.
#include "compiler/passes/passes.hpp"

#include <llvm/IR/DebugInfo.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/Module.h>

namespace ki::compiler {
namespace {

using namespace llvm;

/// A parameter is declared after it has been set, and a part of a variable says nothing about the rest.
DebugRecord* declaration_of(AllocaInst& variable) {
    for (DebugRecord* record : declarations_of(variable))
        if (!record->getVariable()->isParameter() && is_whole(*record)) return record;
    return nullptr;
}

} // namespace

bool is_whole(const DebugRecord& record) {
    unsigned space = 0;
    const DIExpression* rest = DIExpression::extractAddressClass(record.getExpression(), space);
    return !rest || rest->getNumElements() == 0;
}

Birth birth_of(AllocaInst& variable) {
    Module& module = *variable.getModule();
    DebugRecord* declaration = declaration_of(variable);
    if (!declaration) return {module.getOrInsertGlobal(unwritten_marker, Type::getInt8Ty(module.getContext()))};

    auto* unwritten = new GlobalVariable(module, variable.getAllocatedType(), false, GlobalValue::ExternalLinkage,
                                         nullptr, unwritten_marker + Twine(".variable"));
    unwritten->setMetadata(unwritten_marker, declaration->getVariable());
    Instruction* next = &instruction_after(*declaration);
    return {unwritten, next->getParent() == variable.getParent() ? nullptr : next};
}

void mark_declarations(Function& function) {
    for (Instruction& instruction : function.getEntryBlock()) {
        auto* variable = dyn_cast<AllocaInst>(&instruction);
        DebugRecord* declaration = variable ? declaration_of(*variable) : nullptr;
        if (!declaration || declaration->getParent() == variable->getParent()) continue;
        IRBuilder<> builder(&instruction_after(*declaration));
        builder.CreateCall(function.getParent()->getOrInsertFunction(std::string(intrinsic_prefix) + "declare",
                                                                     FunctionType::get(builder.getVoidTy(), true)),
                           {variable});
    }
}

} // namespace ki::compiler
