// LLVM's own promotion walks most of the function once per variable. SSAUpdater walks only where a variable is live,
// which keeps long kernels about linear.
#include "compiler/passes/passes.hpp"

#include <llvm/ADT/MapVector.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/ValueHandle.h>
#include <llvm/Transforms/Utils/PromoteMemToReg.h>
#include <llvm/Transforms/Utils/SSAUpdater.h>

namespace ki::compiler {

using namespace llvm;

bool promote_scalars(Function& function) {
    BasicBlock& entry = function.getEntryBlock();
    MapVector<Value*, std::unique_ptr<SSAUpdater>> variables;
    for (Instruction& instruction : entry) {
        auto* variable = dyn_cast<AllocaInst>(&instruction);
        const auto is_access = [](const User* user) { return isa<LoadInst, StoreInst>(user); };
        if (!variable || variable->isArrayAllocation() || !all_of(variable->users(), is_access) ||
            !isAllocaPromotable(variable))
            continue;
        auto& updater = variables[variable] = std::make_unique<SSAUpdater>();
        updater->Initialize(variable->getAllocatedType(), "");
        const Birth birth = birth_of(*variable);
        auto* unwritten = new LoadInst(variable->getAllocatedType(), birth.unwritten, "", before(*variable));
        updater->AddAvailableValue(&entry, unwritten);
        if (birth.again_before) IRBuilder<>(birth.again_before).CreateStore(unwritten, variable);
    }

    // A load's value may be another load, which the handle follows when that is replaced.
    std::vector<std::pair<LoadInst*, WeakTrackingVH>> loads;
    std::vector<Instruction*> accesses;
    for (BasicBlock& block : function) {
        for (Instruction& instruction : block) {
            const auto found = variables.find(getLoadStorePointerOperand(&instruction));
            if (found == variables.end()) continue;
            accesses.push_back(&instruction);
            if (auto* store = dyn_cast<StoreInst>(&instruction))
                found->second->AddAvailableValue(&block, store->getValueOperand());
            else loads.emplace_back(cast<LoadInst>(&instruction), found->second->FindValueForBlock(&block));
        }
    }
    for (auto& [load, value] : loads)
        if (!value) value = variables[load->getPointerOperand()]->GetValueInMiddleOfBlock(load->getParent());
    for (const auto& [load, value] : loads) load->replaceAllUsesWith(value);

    for (Instruction* access : accesses) access->eraseFromParent();
    for (const auto& [variable, updater] : variables) {
        auto* first_value = cast<Instruction>(variable)->getPrevNode();
        if (first_value->use_empty()) first_value->eraseFromParent();
        cast<Instruction>(variable)->eraseFromParent();
    }
    return !variables.empty();
}

} // namespace ki::compiler
