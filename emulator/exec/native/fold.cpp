#include "exec/native/fold.hpp"

#include "exec/native/constants.hpp"
#include "exec/ops/evaluate.hpp"
#include "ir/dead_code.hpp"

#include <numeric>

namespace ki::native {
namespace {

using ir::Op;
using ir::ValueId;
using Bits = std::optional<std::uint64_t>;

class Folder {
public:
    explicit Folder(ir::Kernel& kernel)
        : m_kernel(kernel), m_bits(kernel.value_types.size()), m_is_passed(m_bits.size()),
          m_is_reached(kernel.blocks.size()), m_replacements(m_bits.size()), m_constants(kernel) {
        for (const ir::Preset& preset : kernel.presets)
            if (preset.kind == ir::Preset::Kind::Constant) m_bits[preset.value] = preset.bits;
        std::iota(m_replacements.begin(), m_replacements.end(), 0);
        m_is_reached[0] = true;
    }

    void run() {
        for (bool has_changed = true; std::exchange(has_changed, false);)
            for (ir::BlockId id = 0; id < m_kernel.blocks.size(); ++id)
                if (m_is_reached[id]) has_changed |= follow(id);
        for (ir::BlockId id = 0; id < m_kernel.blocks.size(); ++id) {
            if (m_is_reached[id]) rewrite(m_kernel.blocks[id]);
            else m_kernel.blocks[id] = {.terminator = {.kind = ir::Terminator::Kind::Unreachable}};
        }
        ir::remove_dead_code(m_kernel);
    }

private:
    /// Returns the operand that an instruction gives back unchanged, or none.
    ValueId copied_by(const ir::Instruction& pure) const {
        const std::vector<ValueId>& operands = pure.operands;
        if (pure.op == Op::Select && m_bits[operands[0]]) return operands[m_bits[operands[0]] != 0 ? 1 : 2];
        if (pure.op == Op::Select && m_bits[operands[1]] && m_bits[operands[1]] == m_bits[operands[2]])
            return operands[1];
        if (ir::is_float(pure.type) || operands.size() != 2) return ir::none;
        const bool is_bool = pure.type == ir::Type::Bool;
        for (std::size_t own = 0; own < 2; ++own) {
            const Bits bits = m_bits[operands[own]];
            const Op op = pure.op;
            const bool is_shift = op >= Op::Shl && op <= Op::ShrU;
            const bool decides = bits == 0 ? op == Op::And || op == Op::Mul || op == Op::MinU || (is_shift && own == 0)
                                           : bits == 1 && op == Op::Or && is_bool;
            const bool is_neutral = bits == 0 ? op == Op::Add || op == Op::Or || op == Op::Xor || op == Op::MaxU ||
                                                    ((is_shift || op == Op::Sub) && own == 1)
                                              : bits == 1 && (op == Op::Mul || (op == Op::And && is_bool));
            if (decides || is_neutral) return operands[decides ? own : 1 - own];
        }
        return ir::none;
    }

    Bits result_of(const ir::Instruction& pure) const {
        if (const ValueId copied = copied_by(pure); copied != ir::none) return m_bits[copied];
        std::array<std::uint64_t, ir::max_arity> operands{};
        for (std::size_t i = 0; i < pure.operands.size(); ++i) {
            if (!m_bits[pure.operands[i]]) return std::nullopt;
            operands[i] = *m_bits[pure.operands[i]];
        }
        return ops::function_for(pure.op, pure.type)(operands[0], operands[1], operands[2]);
    }

    std::span<const ir::Edge> taken_edges(const ir::Terminator& terminator) const {
        if (!terminator.is_conditional() || !m_bits[terminator.condition]) return terminator.edges;
        return {&terminator.edges[m_bits[terminator.condition] != 0 ? 0 : 1], 1};
    }

    /// Returns whether an earlier block has to be followed again.
    bool follow(ir::BlockId id) {
        for (const ir::Instruction& instruction : m_kernel.blocks[id].instructions)
            if (ir::is_pure(instruction.op)) m_bits[instruction.results[0]] = result_of(instruction);
        bool has_changed = false;
        for (const ir::Edge& edge : taken_edges(m_kernel.blocks[id].terminator)) {
            m_is_reached[edge.target] = true;
            for (std::size_t i = 0; i < edge.arguments.size(); ++i) {
                const ValueId parameter = m_kernel.blocks[edge.target].parameters[i];
                Bits& bits = m_bits[parameter];
                if (!m_is_passed[parameter]) bits = m_bits[edge.arguments[i]];
                m_is_passed[parameter] = true;
                if (!bits || bits == m_bits[edge.arguments[i]]) continue;
                bits.reset();
                has_changed |= edge.target <= id;
            }
        }
        return has_changed;
    }

    void replace(ValueId& value) {
        value = m_bits[value] ? m_constants.get(m_kernel.value_types[value], *m_bits[value]) : m_replacements[value];
    }

    void rewrite(ir::Block& block) {
        std::erase_if(block.instructions, [&](const ir::Instruction& instruction) {
            return instruction.op == Op::Bound && m_bits[instruction.operands[0]] == 1;
        });
        for (ir::Instruction& instruction : block.instructions) {
            if (const ValueId copied = ir::is_pure(instruction.op) ? copied_by(instruction) : ir::none;
                copied != ir::none)
                m_replacements[instruction.results[0]] = m_replacements[copied];
            for (ValueId& operand : instruction.operands) replace(operand);
        }
        ir::Terminator& terminator = block.terminator;
        if (terminator.is_conditional() && m_bits[terminator.condition])
            terminator = {ir::Terminator::Kind::Jump, ir::none, {taken_edges(terminator)[0]}};
        if (terminator.is_conditional()) replace(terminator.condition);
        for (ir::Edge& edge : terminator.edges)
            for (ValueId& argument : edge.arguments) replace(argument);
    }

    ir::Kernel& m_kernel;
    std::vector<Bits> m_bits;
    std::vector<bool> m_is_passed; ///< By parameter: whether any edge has set it.
    std::vector<bool> m_is_reached;
    std::vector<ValueId> m_replacements;
    Constants m_constants;
};

} // namespace

void fold_constants(ir::Kernel& kernel) { Folder(kernel).run(); }

} // namespace ki::native
