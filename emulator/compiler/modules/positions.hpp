// Writes the debug information by which the front end knows lines, functions and variables.
#pragma once

#include <llvm/IR/DIBuilder.h>
#include <llvm/IR/Instructions.h>

namespace ki::compiler {

struct Position {
    llvm::DIFile* file = nullptr;
    unsigned line = 0;
    unsigned column = 0;
};

class Positions {
public:
    explicit Positions(llvm::Module& module);
    Positions(const Positions&) = delete;
    Positions& operator=(const Positions&) = delete;
    ~Positions() { m_builder.finalize(); }

    llvm::DIFile* file(llvm::StringRef path, llvm::StringRef md5 = {});

    /// What follows is in this function.
    void enter(llvm::Function& function, llvm::StringRef name);
    llvm::DILocation* at(const Position& position);
    /// The variable's life starts at `start`. `argument` counts from 1, and is zero for a local variable.
    void declare(llvm::AllocaInst& variable, llvm::StringRef name, const Position& position, llvm::Instruction& start,
                 unsigned argument = 0);
    void declare(llvm::GlobalVariable& variable, llvm::StringRef name, const Position& position);

private:
    llvm::DIBuilder m_builder;
    llvm::DIFile* m_no_file;
    llvm::DICompileUnit* m_unit;
    llvm::DISubprogram* m_function = nullptr;
};

} // namespace ki::compiler
