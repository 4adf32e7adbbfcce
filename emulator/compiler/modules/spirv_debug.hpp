// The lines, variables and types in a SPIR-V module's debug information. Nothing here has been validated, so what makes
// no sense counts as missing.
#pragma once

#include "compiler/modules/positions.hpp"
#include "compiler/modules/spirv_binary.hpp"

namespace ki::compiler::spirv {

class DebugInfo {
public:
    struct Variable {
        std::string name;
        Position position;
        std::string type_name; ///< "int" or "uint", if it is made of integers or points to such.
        unsigned argument = 0; ///< From 1.
        Id storage = 0; ///< Its OpVariable, if it has one.
    };

    /// `files` receives the sources that the module holds.
    DebugInfo(const Binary& binary, Positions& positions, std::map<std::string, ir::SourceFile>& files);

    /// If an instruction sets the position: to what.
    std::optional<Position> position_set_by(const Instruction& instruction) const;
    /// If it describes a global variable, or a local one from here on.
    std::optional<Variable> variable_in(const Instruction& instruction) const;

private:
    /// Of an instruction in a set for debugging, from 0; zero if there is none.
    static std::uint32_t operand(const Instruction* description, std::size_t index);
    /// The non-semantic sets have constants in place of literals.
    std::uint32_t number(const Instruction* description, std::size_t index) const;
    const Instruction* find(Id id, std::uint32_t kind) const;
    std::string text(Id id) const;
    llvm::DIFile* file(Id id) const;
    std::string type_name(Id type) const;

    const Binary& m_binary;
    Positions& m_positions;
    std::map<Id, std::string> m_checksums; ///< By the string with a file's path.
};

} // namespace ki::compiler::spirv
