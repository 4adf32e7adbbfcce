#include "compiler/modules/spirv_debug.hpp"

#include <spirv/unified1/NonSemanticShaderDebugInfo100.h>
#include <spirv/unified1/OpenCLDebugInfo100.h>

namespace ki::compiler::spirv {
namespace {

/// The sets for debugging share their numbers.
bool is(const Instruction& instruction, std::uint32_t kind) {
    return instruction.is_debug && instruction.op == spv::OpExtInst && instruction.operands.size() >= 2 &&
           instruction[1] == kind;
}

} // namespace

DebugInfo::DebugInfo(const Binary& binary, Positions& positions, std::map<std::string, ir::SourceFile>& files)
    : m_binary(binary), m_positions(positions) {
    std::string* last = nullptr;
    const auto add = [&](Id path, llvm::StringRef source) {
        last = nullptr;
        // The Khronos translator puts a checksum where the text belongs.
        if (source.consume_front("//__CSK_MD5:")) m_checksums[path] = source;
        else if (!source.empty()) last = &(files[text(path)] = {text(path), source.str()}).text;
    };
    for (const Instruction& instruction : binary.instructions()) {
        if (instruction.op == spv::OpSource && instruction.operands.size() > 3)
            add(instruction[2], instruction.string_at(3));
        if (is(instruction, OpenCLDebugInfo100DebugSource))
            add(operand(&instruction, 0), text(operand(&instruction, 1)));
        if (instruction.op == spv::OpSourceContinued && last) *last += instruction.string_at(0);
        if (is(instruction, NonSemanticShaderDebugInfo100DebugSourceContinued) && last)
            *last += text(operand(&instruction, 0));
    }
}

std::uint32_t DebugInfo::operand(const Instruction* description, std::size_t index) {
    return description && index + 2 < description->operands.size() ? (*description)[index + 2] : 0;
}

std::uint32_t DebugInfo::number(const Instruction* description, std::size_t index) const {
    const Instruction* set = description ? m_binary.find((*description)[0]) : nullptr;
    if (!set || !set->string_at(0).starts_with("NonSemantic.")) return operand(description, index);
    const Instruction* constant = m_binary.find(operand(description, index));
    return constant && constant->op == spv::OpConstant ? (*constant)[0] : 0;
}

const Instruction* DebugInfo::find(Id id, std::uint32_t kind) const {
    const Instruction* found = m_binary.find(id);
    return found && is(*found, kind) ? found : nullptr;
}

std::string DebugInfo::text(Id id) const {
    const Instruction* found = m_binary.find(id);
    return found && found->op == spv::OpString ? found->string_at(0) : "";
}

/// By its path, or by its DebugSource.
llvm::DIFile* DebugInfo::file(Id id) const {
    if (const Instruction* source = find(id, OpenCLDebugInfo100DebugSource)) id = operand(source, 0);
    const auto sum = m_checksums.find(id);
    return text(id).empty() ? nullptr : m_positions.file(text(id), sum == m_checksums.end() ? "" : sum->second);
}

std::string DebugInfo::type_name(Id type) const {
    constexpr int max_depth = 32;
    for (int depth = 0; depth < max_depth; ++depth) {
        if (const Instruction* basic = find(type, OpenCLDebugInfo100DebugTypeBasic)) {
            const std::uint32_t encoding = number(basic, 2);
            if (encoding == OpenCLDebugInfo100Unsigned || encoding == OpenCLDebugInfo100UnsignedChar) return "uint";
            return encoding == OpenCLDebugInfo100Signed || encoding == OpenCLDebugInfo100SignedChar ? "int" : "";
        }
        Id base = operand(find(type, OpenCLDebugInfo100DebugTypedef), 1);
        for (const std::uint32_t kind : {OpenCLDebugInfo100DebugTypePointer, OpenCLDebugInfo100DebugTypeQualifier,
                                         OpenCLDebugInfo100DebugTypeVector})
            base |= operand(find(type, kind), 0);
        type = base;
    }
    return "";
}

std::optional<Position> DebugInfo::position_set_by(const Instruction& instruction) const {
    Position position;
    if (instruction.op == spv::OpLine && instruction.operands.size() == 3)
        position = {file(instruction[0]), instruction[1], instruction[2]};
    if (is(instruction, NonSemanticShaderDebugInfo100DebugLine))
        position = {file(operand(&instruction, 0)), number(&instruction, 1), number(&instruction, 3)};
    return position.file && position.line != 0 ? std::optional(position) : std::nullopt;
}

std::optional<DebugInfo::Variable> DebugInfo::variable_in(const Instruction& instruction) const {
    const bool is_global = is(instruction, OpenCLDebugInfo100DebugGlobalVariable);
    const bool is_declared = is(instruction, OpenCLDebugInfo100DebugDeclare);
    const Instruction* description = is_global ? &instruction : nullptr;
    if (is_declared || is(instruction, OpenCLDebugInfo100DebugValue))
        description = find(operand(&instruction, 0), OpenCLDebugInfo100DebugLocalVariable);
    if (text(operand(description, 0)).empty()) return std::nullopt;
    constexpr std::size_t last = 7;
    return Variable{text(operand(description, 0)),
                    {file(operand(description, 2)), number(description, 3)},
                    type_name(operand(description, 1)),
                    is_global ? 0 : number(description, last),
                    is_global ? operand(description, last) : (is_declared ? operand(&instruction, 1) : 0)};
}

} // namespace ki::compiler::spirv
