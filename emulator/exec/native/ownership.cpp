#include "exec/native/ownership.hpp"

#include "exec/ops/evaluate.hpp"

namespace ki::native {

using ir::Op;

Ownership::Form Ownership::Form::plus(const Form& other, std::uint64_t times) const {
    Form sum{constant + (other.constant * times), factors};
    for (std::size_t id = 0; id < ids; ++id) sum.factors[id] += other.factors[id] * static_cast<std::uint32_t>(times);
    return sum;
}

Ownership::Ownership(const Program& program, const ir::Range& range, std::span<const std::uint64_t> inputs)
    : m_program(program), m_forms(program.lowered.code.value_types.size()) {
    std::ranges::copy(range.group_size, m_counts.begin());
    std::ranges::copy(range.groups(), m_counts.begin() + 3);
    const ir::Kernel& kernel = program.lowered.code;
    for (const ir::Preset& preset : kernel.presets)
        m_forms[preset.value] = {preset.kind == ir::Preset::Kind::Constant ? preset.bits : inputs[preset.parameter]};
    for (const ir::Block& block : kernel.blocks)
        for (const ir::Instruction& instruction : block.instructions)
            if (ir::is_pure(instruction.op) || instruction.op == Op::Query)
                m_forms[instruction.results[0]] = form_of(instruction);
}

std::optional<Ownership::Form> Ownership::form_of(const ir::Instruction& instruction) const {
    Form result;
    if (instruction.op == Op::Query) {
        const bool is_local = ir::query_of(instruction.detail) == ir::Query::LocalId;
        result.factors[(is_local ? 0 : 3) + ir::dimension_of(instruction.detail)] = 1;
        return result;
    }
    std::array<Form, ir::max_arity> operands;
    for (std::size_t i = 0; i < instruction.operands.size(); ++i) {
        if (!m_forms[instruction.operands[i]]) return std::nullopt;
        operands[i] = *m_forms[instruction.operands[i]];
    }
    const auto& [a, b, c] = operands;
    if (std::ranges::all_of(operands, &Form::is_constant))
        return Form{ops::function_for(instruction.op, instruction.type)(a.constant, b.constant, c.constant)};
    if (instruction.op >= Op::ExtendS && instruction.op <= Op::Wrap) result = a;
    if (instruction.op == Op::Add || instruction.op == Op::Sub)
        result = a.plus(b, instruction.op == Op::Add ? 1 : UINT64_MAX);
    if (instruction.op == Op::Mul && (a.is_constant() || b.is_constant()))
        result = a.is_constant() ? Form().plus(b, a.constant) : Form().plus(a, b.constant);
    if (instruction.op == Op::Shl && b.is_constant() && b.constant < 32)
        result = Form().plus(a, std::uint64_t{1} << b.constant);
    // If the factors have cancelled, only the low bits of what remains are right.
    return result.is_constant() ? std::nullopt : std::optional(result);
}

bool Ownership::keeps_items_apart(std::span<const Use> uses) const {
    std::optional<Form> first;
    std::int64_t lowest = 0;
    std::int64_t highest = 0;
    for (const Use& use : uses) {
        const ir::Access& access = m_program.lowered.code.accesses[use.access];
        Form offset{use.start + static_cast<std::uint64_t>(access.displacement)};
        for (std::size_t i = 0; i < access.terms.size(); ++i) {
            const std::optional<Form>& index = m_forms[m_program.accesses[use.access]->operands[i]];
            if (!index) return false;
            offset = offset.plus(*index, static_cast<std::uint64_t>(access.terms[i].scale));
        }
        if (!first) first = offset;
        if (access.object == ir::none || offset.factors != first->factors) return false;
        const std::int64_t distance = static_cast<std::int32_t>(offset.constant - first->constant);
        lowest = std::min(lowest, distance);
        highest = std::max(highest, distance + access.size());
    }
    // Each id must step over all that the ids with smaller steps can reach.
    std::vector<std::pair<std::int64_t, std::int64_t>> steps;
    for (std::size_t id = 0; first && id < ids; ++id)
        if (m_counts[id] > 1)
            steps.emplace_back(std::abs(std::int64_t{static_cast<std::int32_t>(first->factors[id])}), m_counts[id] - 1);
    std::ranges::sort(steps);
    std::int64_t reach = highest - lowest;
    for (const auto& [step, times] : steps) {
        if (step < reach) return false;
        reach += step * times;
    }
    return reach <= std::int64_t{UINT32_MAX};
}

} // namespace ki::native
