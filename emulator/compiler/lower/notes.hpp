// Adds the notes of ir/debug_info.hpp while a kernel is lowered.
#pragma once

#include "compiler/clang/source_types.hpp"
#include "compiler/lower/values.hpp"

#include <llvm/IR/Instructions.h>

namespace ki::compiler {

class Notes {
public:
    Notes(const SourceIndex& index, Sites& sites, Builder& builder, Values& values);

    void enter(const llvm::BasicBlock& block);
    /// For before each instruction is lowered. One that is_note() needs nothing more.
    void precede(const llvm::Instruction& instruction);

private:
    /// A line, and its scope.
    using Line = std::pair<unsigned, std::uint32_t>;

    void add(ir::Note note, std::vector<ir::ValueId> operands, ir::SiteId site);
    /// The innermost position in the user's code on the way to this one, or null.
    const llvm::DILocation* in_user_code(const llvm::DILocation* location) const;
    std::uint32_t scope_of(const llvm::DILocalScope& scope, const llvm::DILocation* call);
    bool is_statement(const llvm::Instruction& instruction);
    void note_lines(const llvm::Instruction& instruction);
    void note_home(const llvm::Instruction& note, const llvm::DIVariable& variable);
    void note_write(const llvm::Instruction& note);
    void note_compare(const llvm::BranchInst& branch);

    const SourceIndex& m_index;
    Sites& m_sites;
    Builder& m_builder;
    Values& m_values;
    ir::DebugInfo& m_debug;
    SourceTypes m_types;
    std::vector<std::vector<std::string_view>> m_texts; ///< By file and line.
    std::map<std::pair<const llvm::DILocalScope*, const llvm::DILocation*>, std::uint32_t> m_scopes;
    std::map<std::uint32_t, std::uint32_t> m_first_parameters; ///< Where the variables of a function's scope start.
    /// The lines of the calls that each block ends in, outermost first, and then its own.
    std::map<const llvm::BasicBlock*, std::vector<Line>> m_lines;
    bool m_has_line = false; ///< The current block.
};

} // namespace ki::compiler
