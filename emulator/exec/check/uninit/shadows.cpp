// The rules combine a value with a shadow only by And, a shift or Select, which keep a zero shadow uniform.
#include "exec/check/uninit/shadows.hpp"

#include <algorithm>

namespace ki::check {
namespace {

using ir::Op;
using ir::Type;
using ir::ValueId;

std::uint64_t all_ones(Type type) { return ir::is_wide(type) ? ~std::uint64_t{0} : ~std::uint32_t{0}; }

bool is_shift(Op op) { return op == Op::Shl || op == Op::ShrS || op == Op::ShrU; }
bool is_resize(Op op) { return op == Op::ExtendS || op == Op::ExtendU || op == Op::Wrap; }
bool is_cast(Op op) { return op == Op::AsI32 || op == Op::AsI64 || op == Op::AsF32 || op == Op::AsF64; }
bool is_signed_division(Op op) { return op == Op::DivS || op == Op::RemS; }

} // namespace

Shadows::Shadows(ir::Kernel& kernel)
    : m_kernel(kernel), m_taints(kernel.value_types.size()), m_shadows(kernel.value_types.size()) {
    for (ir::ObjectId object = 0; object < kernel.objects.size(); ++object)
        m_sources.push_back({findings::Source::Kind::Object, object});
    for (const ir::Preset& preset : std::vector(kernel.presets)) {
        if (preset.kind == ir::Preset::Kind::Constant) {
            m_bits[preset.value] = preset.bits;
            m_constants[{kernel.value_types[preset.value], preset.bits}] = preset.value;
        } else if (preset.kind == ir::Preset::Kind::Unwritten) {
            m_taints[preset.value] = kernel.variables[preset.parameter].is_scalar ? by_computing : by_copy;
            set(preset.value, add_source({findings::Source::Kind::Variable, preset.parameter}),
                constant(mask_type(preset.value), ~std::uint64_t{0} >> (64 - (8U * preset.size))));
        }
    }
    find_taints();
}

// ---- What the code tells

std::optional<std::uint64_t> Shadows::bits_of(ValueId value) const {
    const auto found = m_bits.find(value);
    return found == m_bits.end() ? std::nullopt : std::optional(found->second);
}

/// As the compiler does when it packs a struct or a bit-field into a register.
bool Shadows::only_moves_bits(const ir::Instruction& instruction) const {
    const Op op = instruction.op;
    if (is_shift(op)) return bits_of(instruction.operands[1]).value_or(1) % 8 == 0;
    return is_resize(op) || is_cast(op) || op == Op::Or || (op == Op::And && bits_of(instruction.operands[1]));
}

bool Shadows::may_fail(const ir::Instruction& instruction) const {
    if (!is_signed_division(instruction.op) && instruction.op != Op::DivU && instruction.op != Op::RemU) return false;
    const std::uint64_t divisor = bits_of(instruction.operands[1]).value_or(0);
    return divisor == 0 || divisor == all_ones(instruction.type);
}

unsigned Shadows::taint_of(const ir::Instruction& instruction) const {
    const ir::Effects::Operands operands = ir::effects(instruction.op).operands;
    if (operands == ir::Effects::Operands::Accessed) return by_copy;
    if (operands == ir::Effects::Operands::Defined) return untainted;
    if (instruction.op == Op::Barrier && m_kernel.barriers[instruction.detail].collective == ir::Collective::Shuffle)
        return by_copy;
    if (may_fail(instruction)) return by_computing;
    unsigned taint = untainted;
    for (const ValueId operand : instruction.operands) taint |= m_taints[operand];
    if (instruction.op == Op::Select)
        return m_taints[instruction.operands[1]] | m_taints[instruction.operands[2]] |
               (is_tainted(instruction.operands[0]) ? by_computing : untainted);
    return taint == untainted || only_moves_bits(instruction) ? taint : unsigned{by_computing};
}

void Shadows::find_taints() {
    for (bool changed = true; std::exchange(changed, false);) {
        for (ir::BlockId id = 0; id < m_kernel.blocks.size(); ++id) {
            const ir::Block& block = m_kernel.blocks[id];
            for (const ir::Instruction& instruction : block.instructions)
                for (const ValueId result : instruction.results)
                    if (result != ir::none) m_taints[result] |= taint_of(instruction);
            for (const ir::Edge& edge : block.terminator.edges) {
                for (std::size_t i = 0; i < edge.arguments.size(); ++i) {
                    std::uint8_t& taint = m_taints[m_kernel.blocks[edge.target].parameters[i]];
                    changed |= edge.target <= id && (m_taints[edge.arguments[i]] & ~taint) != 0;
                    taint |= m_taints[edge.arguments[i]];
                }
            }
        }
    }
}

// ---- Building blocks

ValueId Shadows::fresh(Type type) {
    m_kernel.value_types.push_back(type);
    return static_cast<ValueId>(m_kernel.value_types.size() - 1);
}

ValueId Shadows::constant(Type type, std::uint64_t bits) {
    const auto [entry, is_new] = m_constants.try_emplace({type, bits});
    if (is_new) {
        entry->second = fresh(type);
        m_bits[entry->second] = bits;
        m_kernel.presets.push_back({.value = entry->second, .bits = bits});
    }
    return entry->second;
}

Origin Shadows::new_origin(const findings::Source& source) {
    m_sources.push_back(source);
    return static_cast<Origin>(m_sources.size());
}

ValueId Shadows::emit(Op op, std::vector<ValueId> operands) {
    const Type type = m_kernel.value_types[operands.back()];
    const auto is_zero = [&](std::size_t index) { return bits_of(operands[index]) == 0; };
    if (op == Op::And && (is_zero(0) || is_zero(1))) return constant(type, 0);
    if ((op == Op::Or || op == Op::Xor || op == Op::MaxU) && (is_zero(0) || is_zero(1)))
        return operands[is_zero(0) ? 1 : 0];
    if (op == Op::Select && (operands[1] == operands[2] || bits_of(operands[0]))) return operands[is_zero(0) ? 2 : 1];
    if (op == Op::Ne && bits_of(operands[0]) && is_zero(1)) return constant(Type::Bool, is_zero(0) ? 0 : 1);
    const ValueId result = fresh(ir::result_type(op, type));
    m_out->push_back({op, type, {result}, std::move(operands)});
    return result;
}

ValueId Shadows::origin(ValueId value) { return is_tainted(value) ? m_shadows[value].origin : constant(Type::I32, 0); }

ValueId Shadows::all_bits_if(ValueId origin, Type type) {
    return emit(Op::Select, {is_set(origin), constant(type, all_ones(type)), constant(type, 0)});
}

ValueId Shadows::mask(ValueId value) {
    return has_own_mask(value) ? m_shadows[value].mask : all_bits_if(origin(value), mask_type(value));
}

ValueId Shadows::marked_computed(ValueId origin) {
    return only_if(is_set(origin), emit(Op::Or, {origin, constant(Type::I32, computed)}));
}

ValueId Shadows::stored_origin(ValueId value) {
    return m_taints[value] == by_computing ? marked_computed(origin(value)) : origin(value);
}

ValueId Shadows::origin_for(ValueId receiver, ValueId value) {
    return m_taints[receiver] == by_computing ? origin(value) : stored_origin(value);
}

ValueId Shadows::either(ValueId a, ValueId b) { return a == b ? a : emit(Op::MaxU, {a, b}); }

// ---- The rules

void Shadows::follow_select(const ir::Instruction& instruction) {
    const ValueId result = instruction.results[0];
    const auto [condition, a, b] =
        std::tuple(instruction.operands[0], instruction.operands[1], instruction.operands[2]);
    const ValueId undecided = m_taints[result] == by_computing ? origin(condition) : marked_computed(origin(condition));
    set(result, either(undecided, emit(Op::Select, {condition, origin_for(result, a), origin_for(result, b)})),
        emit(Op::Or, {all_bits_if(undecided, mask_type(result)), emit(Op::Select, {condition, mask(a), mask(b)})}));
}

/// A defined false decides an And, and a defined true an Or.
void Shadows::follow_logic(const ir::Instruction& instruction) {
    const ValueId result = instruction.results[0];
    const auto unless_decided = [&](ValueId own, ValueId other) {
        const ValueId is_neutral = instruction.op == Op::And ? other : emit(Op::Xor, {other, constant(Type::Bool, 1)});
        return only_if(emit(Op::Or, {is_neutral, is_set(origin(other))}), origin_for(result, own));
    };
    const auto [a, b] = std::pair(instruction.operands[0], instruction.operands[1]);
    set(result, either(unless_decided(a, b), unless_decided(b, a)));
}

/// Follows an operation whose result has undefined bits only where its operands do.
void Shadows::follow_bits(const ir::Instruction& instruction) {
    const ValueId result = instruction.results[0];
    const auto [a, b] = std::pair(instruction.operands[0], instruction.operands[1]);
    const auto [of_a, of_b] = std::pair(mask(a), mask(b));
    const ValueId of_both = emit(Op::And, {of_a, of_b});
    const auto unless_decided = [&](ValueId own, ValueId other) {
        if (instruction.op == Op::Xor) return own;
        const ValueId under_ones = emit(Op::And, {own, other});
        return emit(Op::Or, {of_both, instruction.op == Op::And ? under_ones : emit(Op::Xor, {own, under_ones})});
    };
    const auto [from_a, from_b] = std::pair(unless_decided(of_a, b), unless_decided(of_b, a));
    set(result, either(only_if(is_set(from_a), origin_for(result, a)), only_if(is_set(from_b), origin_for(result, b))),
        emit(Op::Or, {from_a, from_b}));
}

/// Also for a change of width.
void Shadows::follow_shift(const ir::Instruction& instruction) {
    const ValueId result = instruction.results[0];
    std::vector<ValueId> operands = instruction.operands;
    const ValueId value = std::exchange(operands[0], mask(operands[0]));
    const ValueId distance = operands.size() > 1 ? origin(operands[1]) : constant(Type::I32, 0);
    const ValueId moved = is_tainted(value) ? emit(instruction.op, operands) : constant(mask_type(result), 0);
    set(result, either(only_if(is_set(moved), origin_for(result, value)), distance),
        emit(Op::Or, {moved, all_bits_if(distance, mask_type(result))}));
}

/// An integer times a defined zero is zero. A float is not, as it may be infinite.
void Shadows::follow_product(const ir::Instruction& instruction) {
    const auto unless_cancelled = [&](ValueId own, ValueId other) {
        if (bits_of(other).value_or(0) != 0) return origin(own);
        const ValueId counts = is_set(emit(Op::And, {all_bits_if(origin(own), instruction.type), other}));
        return only_if(emit(Op::Or, {counts, is_set(origin(other))}), origin(own));
    };
    const auto [a, b] = std::pair(instruction.operands[0], instruction.operands[1]);
    set(instruction.results[0], either(unless_cancelled(a, b), unless_cancelled(b, a)));
}

ValueId Shadows::origin_of_failure(const ir::Instruction& division) {
    using Kind = findings::Source::Kind;
    const auto equals = [&](std::size_t index, std::uint64_t bits) {
        return emit(Op::Eq, {division.operands[index], constant(division.type, bits)});
    };
    const ValueId by_zero = only_if(equals(1, 0), add_source({Kind::DivisionByZero, 0, division.site}));
    if (!is_signed_division(division.op)) return by_zero;
    const std::uint64_t ones = all_ones(division.type);
    return either(by_zero, only_if(emit(Op::And, {equals(1, ones), equals(0, ~(ones >> 1U) & ones)}),
                                   add_source({Kind::DivisionOverflow, 0, division.site})));
}

void Shadows::follow(const ir::Instruction& instruction) {
    const ValueId result = instruction.results[0];
    const Op op = instruction.op;
    if (!is_tainted(result)) return;
    if (op == Op::Select) {
        follow_select(instruction);
    } else if (is_cast(op)) {
        m_shadows[result] = m_shadows[instruction.operands[0]];
    } else if (instruction.type == Type::Bool && op != Op::Xor) {
        follow_logic(instruction);
    } else if (instruction.type != Type::Bool && (op == Op::And || op == Op::Or || op == Op::Xor)) {
        follow_bits(instruction);
    } else if (is_shift(op) || is_resize(op)) {
        follow_shift(instruction);
    } else if (op == Op::Mul && ir::is_integer(instruction.type)) {
        follow_product(instruction);
    } else {
        ValueId any = constant(Type::I32, 0);
        for (const ValueId operand : instruction.operands) any = either(any, origin(operand));
        // An undefined divisor reads as zero, and is the fault to name.
        set(result, may_fail(instruction) ? emit(Op::Select, {is_set(any), any, origin_of_failure(instruction)}) : any);
    }
}

} // namespace ki::check
