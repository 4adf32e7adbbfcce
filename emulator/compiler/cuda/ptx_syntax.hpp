// Reads the text of inline PTX, as LLVM has it: the operands of the asm statement are $0, $1 and so on.
#pragma once

#include <llvm/ADT/StringRef.h>

#include <cstdint>
#include <string>
#include <vector>

namespace ki::compiler::ptx {

struct Operand {
    /// An Address is `[a+b]`, a Vector `{a,b}` and a Pair `a|b`. All else is a Word.
    enum class Kind : std::uint8_t { Word, Address, Vector, Pair };

    Kind kind = Kind::Word;
    std::vector<std::string> words; ///< Registers, labels and numbers. A predicate may start with '!'.
};

struct Statement {
    enum class Kind : std::uint8_t { Open, Close, Label, Registers, Instruction };

    Kind kind = Kind::Instruction;
    std::string guard; ///< The predicate after '@', if any.
    std::vector<std::string> parts; ///< Of the opcode, between its dots; or the label, or the registers' type.
    std::vector<Operand> operands;
};

/// Throws Unsupported for what it cannot read.
std::vector<Statement> parse(llvm::StringRef text);

} // namespace ki::compiler::ptx
