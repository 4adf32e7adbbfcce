// The rules combine a value with a shadow only by And, a shift or Select, which keep a zero shadow uniform.
#include "exec/check/uninit/shadows.hpp"
#include "exec/ops/arithmetic.hpp"

#include <algorithm>
#include <cmath>
#include <set>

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
    find_packed_values();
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

bool Shadows::may_divide_badly(const ir::Instruction& instruction) const {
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
    if (may_divide_badly(instruction) || (ir::is_pure(instruction.op) && instruction.detail != 0)) return by_computing;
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

/// A value is packed if bit operations have made it, here or before it went through memory.
void Shadows::find_packed_values() {
    m_is_packed.resize(m_taints.size());
    std::set<ir::ObjectId> objects;
    const auto is_packed = [&](ValueId value) { return m_is_packed[value]; };
    const auto makes_packed = [&](const ir::Instruction& instruction) {
        const Op op = instruction.op;
        if (op == Op::Load) return objects.contains(m_kernel.accesses[instruction.detail].object);
        if (!ir::is_pure(op) || !ir::is_integer(instruction.type)) return false;
        if (op == Op::And || op == Op::Or || is_shift(op)) return true;
        return (op == Op::Xor || op == Op::Select || op == Op::Add || op == Op::Sub || is_resize(op)) &&
               std::ranges::any_of(instruction.operands, is_packed);
    };
    // The second pass sees what the jumps back and memory have passed.
    for (int pass = 0; pass < 2; ++pass) {
        for (const ir::Block& block : m_kernel.blocks) {
            for (const ir::Instruction& instruction : block.instructions) {
                if (instruction.op == Op::Store && is_packed(instruction.operands.back()))
                    objects.insert(m_kernel.accesses[instruction.detail].object);
                for (const ValueId result : instruction.results)
                    if (result != ir::none && is_tainted(result) && makes_packed(instruction))
                        m_is_packed[result] = true;
            }
            for (const ir::Edge& edge : block.terminator.edges)
                for (std::size_t i = 0; i < edge.arguments.size(); ++i)
                    if (is_packed(edge.arguments[i])) m_is_packed[m_kernel.blocks[edge.target].parameters[i]] = true;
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

ValueId Shadows::test(Op op, ValueId a, ValueId b, ValueId source) {
    const ValueId result = fresh(Type::I32);
    m_out->push_back({op, m_kernel.value_types[a], {result}, {a, b, source}});
    return result;
}

ValueId Shadows::origin_of_bad_division(const ir::Instruction& division) {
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

ValueId Shadows::origin_of_bad_conversion(const ir::Instruction& conversion, ValueId source) {
    const ir::Precondition target = ir::Precondition::of(conversion.detail);
    const auto bound = [&]<class Float>(Float /*type*/, bool is_upper) {
        const Float end = std::ldexp(Float{1}, target.bits - (target.is_signed ? 1 : 0));
        const Float least = target.is_signed ? -end : 0;
        // A float that is truncated to the least integer may lie below it.
        return ops::to_bits(is_upper ? end : std::min(least - 1, std::nextafter(least, -2 * end)));
    };
    const auto limit = [&](bool is_upper) {
        return constant(conversion.type, conversion.type == Type::F32 ? bound(0.0F, is_upper) : bound(0.0, is_upper));
    };
    const ValueId value = conversion.operands[0];
    const ValueId too_low = test(Op::TestLess, limit(false), value, source);
    return either(too_low, test(Op::TestLess, value, limit(true), source));
}

ValueId Shadows::origin_of_broken_precondition(const ir::Instruction& instruction) {
    using Source = findings::Source::Kind;
    const auto source = [&](Source kind) { return add_source({kind, instruction.detail, instruction.site}); };
    const ir::Precondition precondition = ir::Precondition::of(instruction.detail);
    const auto [a, b] = std::pair(instruction.operands[0], instruction.operands.back());
    switch (precondition.kind) {
    case ir::Precondition::Kind::None: break;
    case ir::Precondition::Kind::NoSignedWrap:
        return test(instruction.op == Op::Add ? Op::TestAdd : (instruction.op == Op::Sub ? Op::TestSub : Op::TestMul),
                    a, b, source(Source::SignedOverflow));
    case ir::Precondition::Kind::ShiftCount:
        return test(Op::TestLess, b, constant(instruction.type, 8 * ir::size_of(instruction.type)),
                    source(Source::ShiftCount));
    case ir::Precondition::Kind::Fits: return origin_of_bad_conversion(instruction, source(Source::Conversion));
    case ir::Precondition::Kind::OrderedBounds:
        return emit(Op::Select, {a, constant(Type::I32, 0), source(Source::Bounds)});
    case ir::Precondition::Kind::Factors24: {
        constexpr std::uint32_t span = 1U << 24U;
        const ValueId too_wide = source(Source::Factors24);
        const auto of_factor = [&](ValueId factor) {
            if (precondition.is_signed) factor = emit(Op::Add, {factor, constant(Type::I32, span / 2)});
            return test(Op::TestLess, factor, constant(Type::I32, span), too_wide);
        };
        const ValueId of_first = of_factor(a);
        return either(of_first, of_factor(b));
    }
    }
    return constant(Type::I32, 0);
}

/// Returns the value where `any_origin` is set, and else zero. Unlike the value itself, that is mostly uniform.
ValueId Shadows::bits_if_undefined(ValueId value, ValueId any_origin) {
    return emit(Op::And, {all_bits_if(any_origin, m_kernel.value_types[value]), value});
}

/// The defined bits decide a comparison if they differ, or if its result is the same for any undefined ones.
void Shadows::follow_comparison(const ir::Instruction& instruction) {
    const Type type = instruction.type;
    const auto [a, b] = std::pair(instruction.operands[0], instruction.operands[1]);
    const ValueId any = either(origin(a), origin(b));
    // With the sign bit flipped, signed numbers are ordered like unsigned ones.
    const bool is_signed = instruction.op == Op::LtS || instruction.op == Op::LeS;
    const ValueId flip = constant(type, is_signed ? all_ones(type) ^ (all_ones(type) >> 1U) : 0);
    const auto greatest = [&](ValueId value) {
        return emit(Op::Or, {emit(Op::Xor, {bits_if_undefined(value, any), flip}), mask(value)});
    };
    const auto [high_a, high_b] = std::array{greatest(a), greatest(b)};
    ValueId is_open = ir::none;
    if (instruction.op == Op::Eq || instruction.op == Op::Ne) {
        const ValueId unknown = emit(Op::Or, {mask(a), mask(b)});
        is_open = emit(Op::Eq, {emit(Op::Or, {emit(Op::Xor, {high_a, high_b}), unknown}), unknown});
    } else {
        const Op less = instruction.op == Op::LtS || instruction.op == Op::LtU ? Op::LtU : Op::LeU;
        const ValueId may_hold = emit(less, {emit(Op::Xor, {high_a, mask(a)}), high_b});
        is_open = emit(Op::Xor, {may_hold, emit(less, {high_a, emit(Op::Xor, {high_b, mask(b)})})});
    }
    set(instruction.results[0], only_if(is_open, any));
}

/// A carry goes only upwards, so the bits of a sum below the lowest undefined one are defined.
void Shadows::follow_sum(const ir::Instruction& instruction) {
    const auto [a, b] = std::pair(instruction.operands[0], instruction.operands[1]);
    const ValueId unknown = emit(Op::Or, {mask(a), mask(b)});
    set(instruction.results[0], either(origin(a), origin(b)),
        emit(Op::Or, {unknown, emit(Op::Sub, {zero_like(unknown), unknown})}));
}

/// Bit-wise rules cost steps, so only these values are taken to be undefined in part.
bool Shadows::may_be_partly_defined(const ir::Instruction& instruction) const {
    return ir::is_integer(instruction.type) &&
           std::ranges::any_of(instruction.operands, [&](ValueId operand) { return m_is_packed[operand]; });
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
    } else if (op >= Op::Eq && op <= Op::LeU && may_be_partly_defined(instruction)) {
        follow_comparison(instruction);
    } else if ((op == Op::Add || op == Op::Sub) && may_be_partly_defined(instruction)) {
        follow_sum(instruction);
    } else {
        ValueId any = constant(Type::I32, 0);
        for (const ValueId operand : instruction.operands) any = either(any, origin(operand));
        // An undefined divisor reads as zero, and is the fault to name.
        set(result, may_divide_badly(instruction)
                        ? emit(Op::Select, {is_set(any), any, origin_of_bad_division(instruction)})
                        : any);
    }
    if (instruction.detail == 0) return;
    const ValueId broken = origin_of_broken_precondition(instruction);
    set(result, either(m_shadows[result].origin, broken),
        has_own_mask(result) ? emit(Op::Or, {mask(result), all_bits_if(broken, mask_type(result))}) : ir::none);
}

} // namespace ki::check
