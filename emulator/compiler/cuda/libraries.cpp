#include "compiler/cuda/passes.hpp"
#include "compiler/versions/llvm.hpp"

#include <llvm/IR/DebugInfo.h>
#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/Module.h>

namespace ki::compiler {

using namespace llvm;

void initialize_library_variables(Function& function) {
    const StringRef name = function.getName();
    if (function.empty() || none_of(ArrayRef<StringRef>{"_ZN3cub", "_ZNK3cub", "_ZN6thrust", "_ZNK6thrust"},
                                    [&](StringRef start) { return name.starts_with(start); }))
        return;
    for (Instruction& instruction : function.getEntryBlock()) {
        auto* variable = dyn_cast<AllocaInst>(&instruction);
        if (!variable || !variable->isStaticAlloca()) continue;
        for (DebugRecord* record : declarations_of(*variable)) {
            if (record->getVariable()->isParameter()) continue;
            IRBuilder<> builder(&instruction_after(*record));
            builder.CreateMemSet(variable, builder.getInt8(0),
                                 *variable->getAllocationSize(function.getParent()->getDataLayout()),
                                 variable->getAlign());
        }
    }
}

} // namespace ki::compiler
