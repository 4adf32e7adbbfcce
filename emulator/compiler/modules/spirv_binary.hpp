// A SPIR-V module as a list of instructions that SPIRV-Tools has found valid.
#pragma once

#include "ir/compilation.hpp"

#include <llvm/ADT/ArrayRef.h>
#include <llvm/ADT/StringRef.h>
#include <spirv/unified1/spirv.hpp>

#include <map>
#include <unordered_map>

namespace ki::compiler::spirv {

using Id = std::uint32_t;

struct Instruction {
    spv::Op op = spv::OpNop;
    Id type = 0;
    Id result = 0;
    std::vector<std::uint32_t> operands; ///< The words after those two.
    std::vector<bool> is_id; ///< By operand.
    /// Lines and debug information are neither validated nor listed, since producers get them wrong.
    bool is_debug = false;
    llvm::StringRef text; ///< As SPIRV-Tools writes it.
    /// In the listing: where its opcode is, and what its result is called.
    std::uint32_t line = 0;
    std::uint32_t column = 0;
    llvm::StringRef result_name;

    /// Throws BadInput past the last.
    std::uint32_t operator[](std::size_t index) const;
    llvm::ArrayRef<std::uint32_t> from(std::size_t first) const;
    std::string string_at(std::size_t first) const;
};

class Binary {
public:
    /// Throws BadInput for a damaged module, and Unsupported for one that is not for OpenCL, or too new.
    /// The request must outlive it.
    explicit Binary(const ir::CompileRequest& request);
    Binary(const Binary&) = delete;
    Binary& operator=(const Binary&) = delete;
    ~Binary() = default;

    const std::vector<Instruction>& instructions() const { return m_instructions; }
    /// The user's assembly, or else the module without its debug information, as spirv-dis writes it.
    llvm::StringRef listing() const { return m_listing; }
    /// LLVM's back end types a pointer as one to bytes where it cannot tell better.
    bool guesses_pointees() const { return m_guesses_pointees; }

    /// Null if nothing has that result.
    const Instruction* find(Id id) const;
    const Instruction& definition(Id id) const;
    std::string name_of(Id id) const;
    /// Its operands are the target, the decoration, and those of that.
    const Instruction* decoration(Id id, spv::Decoration which, std::optional<std::uint32_t> value = {}) const;

private:
    std::vector<std::uint32_t> split(llvm::ArrayRef<std::uint32_t> words);
    void list(llvm::StringRef assembly);
    void index();
    std::vector<std::uint32_t> as_validated(llvm::ArrayRef<std::uint32_t> header) const;

    std::vector<Instruction> m_instructions;
    std::string m_disassembly;
    llvm::StringRef m_listing;
    bool m_guesses_pointees = false;
    std::unordered_map<Id, const Instruction*> m_definitions;
    std::unordered_map<Id, std::string> m_names;
    std::multimap<Id, const Instruction*> m_decorations;
};

/// "IAdd"
std::string name(spv::Op op);

} // namespace ki::compiler::spirv
