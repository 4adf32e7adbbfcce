#include "compiler/cuda/passes.hpp"

#include <llvm/ADT/SetVector.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>

namespace ki::compiler {

using namespace llvm;

namespace {

class Reach {
public:
    void add(Value& value) {
        if (auto* constant = dyn_cast<Constant>(&value); constant && !isa<ConstantData>(value))
            m_reached.insert(constant);
    }

    /// Returns whether there is a call through a pointer among all that is reached.
    bool spread() {
        for (; m_next < m_reached.size(); ++m_next) {
            for (Value* operand : m_reached[m_next]->operands())
                if (operand) add(*operand);
            if (auto* function = dyn_cast<Function>(m_reached[m_next])) visit(*function);
        }
        return m_has_indirect_calls;
    }

    bool contains(Constant& value) const { return m_reached.contains(&value); }

private:
    void visit(Function& function) {
        for (Instruction& instruction : instructions(function)) {
            for (Value* operand : instruction.operands()) add(*operand);
            m_has_indirect_calls |= isa<CallBase>(instruction) && cast<CallBase>(instruction).isIndirectCall();
        }
    }

    SetVector<Constant*> m_reached;
    std::size_t m_next = 0;
    bool m_has_indirect_calls = false;
};

} // namespace

void keep_reached(Module& module, ArrayRef<Function*> kernels) {
    for (GlobalAlias& alias : make_early_inc_range(module.aliases())) {
        alias.replaceAllUsesWith(alias.getAliasee());
        alias.eraseFromParent();
    }
    Reach reach;
    for (Function* kernel : kernels) reach.add(*kernel);
    if (reach.spread()) {
        for (Function& function : module) {
            if (function.isDeclaration() || !function.hasAddressTaken(nullptr, false, true, true)) continue;
            function.addFnAttr(pointee_marker);
            reach.add(function);
        }
        reach.spread();
    }
    std::vector<GlobalObject*> unreached;
    for (GlobalObject& global : module.global_objects())
        if (!reach.contains(global)) unreached.push_back(&global);
    for (GlobalObject* global : unreached) {
        if (auto* function = dyn_cast<Function>(global)) function->dropAllReferences();
        else cast<GlobalVariable>(global)->dropAllReferences();
    }
    for (GlobalObject* global : unreached) {
        global->removeDeadConstantUsers();
        global->eraseFromParent();
    }
}

} // namespace ki::compiler
