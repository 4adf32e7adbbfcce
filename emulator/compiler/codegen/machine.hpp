// From LLVM IR to machine code that needs no linker.
#pragma once

#include "ir/native.hpp"

#include <llvm/IR/Module.h>
#include <llvm/Target/TargetMachine.h>

#include <map>

namespace ki::codegen {

class Machine {
public:
    /// Throws Unsupported if LLVM lacks the target.
    explicit Machine(const ir::native::Request& request);

    void prepare(llvm::Module& module) const;
    void optimise(llvm::Module& module) const;

    struct Code {
        std::string bytes;
        std::map<std::string, std::uint32_t> entries; ///< By function.
    };
    /// Throws Unsupported if the code refers to anything outside itself.
    Code assemble(llvm::Module& module) const;

private:
    std::unique_ptr<llvm::TargetMachine> m_target;
};

} // namespace ki::codegen
