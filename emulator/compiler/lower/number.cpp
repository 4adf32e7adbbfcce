#include "compiler/lower/number.hpp"

#include <algorithm>
#include <bit>

namespace ki::compiler {

using ir::Op;
using ir::Type;
using ir::ValueId;

namespace {

unsigned register_bits(NumberType type) { return type.bits <= 32 ? 32 : 64; }

/// The register as an operation needs it: a half as a float, a signed integer with its sign in all upper bits.
ValueId opened(Number value) {
    Builder& builder = *value.builder;
    if (value.type.is_half()) return builder.pure(Op::FromHalf, {value.id});
    if (value.type.is_bool())
        return builder.pure(Op::Select, {value.id, builder.constant(Type::I32, value.type.is_signed() ? ~0U : 1U),
                                         builder.constant(Type::I32, 0)});
    const unsigned spare = register_bits(value.type) - value.type.bits;
    if (!value.type.is_signed() || spare == 0) return value.id;
    const ValueId distance = builder.constant(value.type.registers(), spare);
    return builder.pure(Op::ShrS, {builder.pure(Op::Shl, {value.id, distance}), distance});
}

/// The inverse of opened().
Number closed(Builder& builder, ValueId id, NumberType type) {
    if (type.is_half()) return {&builder, builder.pure(Op::ToHalf, {id}), type};
    if (type.is_float()) return {&builder, id, type};
    const Type registers = builder.type_of(id);
    // A bool comes back from memory this way.
    if (const auto truth = builder.truth_in(id); truth && type.is_bool()) return {&builder, *truth, type};
    const std::uint64_t mask = type.with(NumberType::Kind::Unsigned).greatest();
    id = builder.pure(Op::And, {id, builder.constant(registers, mask)});
    return {&builder, type.is_bool() ? builder.pure(Op::Ne, {id, builder.constant(registers, 0)}) : id, type};
}

std::optional<Op> on_halves(Op op) {
    switch (op) {
    case Op::Add: return Op::HalfAdd;
    case Op::Sub: return Op::HalfSub;
    case Op::Mul: return Op::HalfMul;
    case Op::Fma: return Op::HalfFma;
    default: return std::nullopt;
    }
}

Op by_kind(NumberType type, Op if_signed, Op if_unsigned, Op if_float) {
    if (type.is_float()) return if_float;
    return type.is_signed() ? if_signed : if_unsigned;
}

/// For operations whose low bits do not depend on the sign.
Number modular(Op op, Number a, Number b) {
    if (a.type.is_float()) return apply(op, {a, b});
    return {a.builder, apply(op, {a.as_unsigned(), b.as_unsigned()}).id, a.type};
}

Number bitwise(Op op, Number a, Number b) { return {a.builder, a.builder->pure(op, {a.id, b.id}), a.type}; }

Number compare(Op op, Number a, Number b) { return {a.builder, a.builder->pure(op, {opened(a), opened(b)}), boolean}; }

Number equality(Op op, Number a, Number b) {
    return a.type.is_float() ? compare(op, a, b) : compare(op, a.as_unsigned(), b.as_unsigned());
}

ValueId resize_integer(Number value, NumberType to) {
    Builder& builder = *value.builder;
    const ValueId id = opened(to.bits <= value.type.bits ? value.as_unsigned() : value);
    if (register_bits(to) == register_bits(value.type)) return id;
    if (register_bits(to) == 32) return builder.pure(Op::Wrap, {id});
    return builder.pure(value.type.is_signed() ? Op::ExtendS : Op::ExtendU, {id});
}

ValueId float_to_float(Number value, NumberType to) {
    const ValueId id = opened(value);
    if (to.is_half() || register_bits(to) == register_bits(value.type)) return id;
    return value.builder->pure(to.bits == 64 ? Op::Promote : Op::Demote, {id});
}

ValueId integer_to_float(Number value, NumberType to) {
    // Every integer that a half can hold is exact as a float, so going through one rounds only once.
    const bool fits_signed = value.type.is_signed() || value.type.bits < 32;
    if (to.bits == 64) return value.builder->pure(fits_signed ? Op::ToF64S : Op::ToF64U, {opened(value)});
    return value.builder->pure(fits_signed ? Op::ToF32S : Op::ToF32U, {opened(value)});
}

ValueId float_to_integer(Number value, NumberType to, ir::Precondition precondition = {}) {
    if (to.bits > 32)
        return value.builder->pure(to.is_signed() ? Op::ToI64S : Op::ToI64U, {opened(value)}, precondition);
    return value.builder->pure(to.is_signed() || to.bits < 32 ? Op::ToI32S : Op::ToI32U, {opened(value)}, precondition);
}

} // namespace

Type NumberType::registers() const {
    if (is_bool()) return Type::Bool;
    if (is_float() && !is_half()) return bits == 64 ? Type::F64 : Type::F32;
    return bits > 32 ? Type::I64 : Type::I32;
}

Number constant(Builder& builder, NumberType type, std::uint64_t bits) {
    return {&builder, builder.constant(type.registers(), bits & type.with(NumberType::Kind::Unsigned).greatest()),
            type};
}

Number Number::from_bits(std::uint64_t bits) const { return constant(*builder, type, bits); }

Number Number::like(double value) const {
    if (!type.is_float()) return from_bits(static_cast<std::uint64_t>(static_cast<std::int64_t>(value)));
    if (type.bits == 64) return from_bits(std::bit_cast<std::uint64_t>(value));
    return convert(constant(*builder, float32, std::bit_cast<std::uint32_t>(static_cast<float>(value))), type);
}

Number convert(Number value, NumberType to) {
    Builder& builder = *value.builder;
    if (value.type.is_float() == to.is_float() && value.type.bits == to.bits) return {&builder, value.id, to};
    if (to.is_float())
        return closed(builder, value.type.is_float() ? float_to_float(value, to) : integer_to_float(value, to), to);
    if (value.type.is_float()) return closed(builder, float_to_integer(value, to), to);
    const ValueId id = resize_integer(value, to);
    const bool upper_bits_are_clear = !value.type.is_signed() && to.bits > value.type.bits;
    return upper_bits_are_clear ? Number{&builder, id, to} : closed(builder, id, to);
}

Number reinterpret(Number value, NumberType to) {
    if (value.type.registers() == to.registers()) return {value.builder, value.id, to};
    const Op narrow = to.is_float() ? Op::AsF32 : Op::AsI32;
    const Op wide = to.is_float() ? Op::AsF64 : Op::AsI64;
    return {value.builder, value.builder->pure(to.bits == 64 ? wide : narrow, {value.id}), to};
}

Numbers repack(const Numbers& values, const std::vector<NumberType>& to) {
    constexpr auto as_bits = NumberType::Kind::Unsigned;
    Numbers results;
    auto source = values.begin();
    unsigned consumed = 0;
    for (const NumberType type : to) {
        Number result = constant(*values[0].builder, type.with(as_bits), 0);
        for (unsigned filled = 0; filled < type.bits && source != values.end();) {
            Number piece = reinterpret(*source, source->type.with(as_bits));
            if (consumed != 0) piece = piece >> consumed;
            piece = convert(piece, result.type);
            result = filled == 0 ? piece : result | (piece << filled);
            const unsigned taken = std::min(source->type.bits - consumed, type.bits - filled);
            filled += taken;
            consumed += taken;
            if (consumed == source->type.bits) {
                ++source;
                consumed = 0;
            }
        }
        results.push_back(reinterpret(result, type));
    }
    return results;
}

Number convert_if_fits(Number value, NumberType to, NumberType range) {
    const ir::Precondition fits{ir::Precondition::Kind::Fits, range.is_signed(), static_cast<std::uint8_t>(range.bits)};
    return closed(*value.builder, float_to_integer(value, to, fits), to);
}

Number apply_if(ir::Precondition precondition, Op op, Number a, Number b) {
    return {a.builder, a.builder->pure(op, {a.id, b.id}, precondition), a.type};
}

Number apply(Op op, const Numbers& operands) {
    std::vector<ValueId> ids;
    const std::optional<Op> direct = operands[0].type.is_half() ? on_halves(op) : std::nullopt;
    for (const Number operand : operands) ids.push_back(direct ? operand.id : opened(operand));
    Builder& builder = *operands[0].builder;
    if (direct) return {&builder, builder.pure(*direct, std::move(ids)), operands[0].type};
    return closed(builder, builder.pure(op, std::move(ids)), operands[0].type);
}

Number select(Number condition, Number if_true, Number if_false) {
    if (if_true.type.is_bool()) return (condition & if_true) | ((!condition) & if_false);
    return {condition.builder, condition.builder->pure(Op::Select, {condition.id, if_true.id, if_false.id}),
            if_true.type};
}

Number pick(const Numbers& values, Number index) {
    if (const auto known = index.builder->constant_bits(index.id)) return values[*known < values.size() ? *known : 0];
    Number result = values[0];
    for (unsigned i = 1; i < values.size(); ++i) result = select(index == i, values[i], result);
    return result;
}

Number min(Number a, Number b) { return apply(by_kind(a.type, Op::MinS, Op::MinU, Op::Min), {a, b}); }
Number max(Number a, Number b) { return apply(by_kind(a.type, Op::MaxS, Op::MaxU, Op::Max), {a, b}); }

Number operator-(Number a) {
    if (a.type.is_half()) return bitwise(Op::Xor, a, a.from_bits(0x8000));
    return a.type.is_float() ? apply(Op::Neg, {a}) : 0 - a;
}
Number operator~(Number a) { return a ^ a.from_bits(~std::uint64_t{0}); }
Number operator!(Number a) { return ~a; }

Number operator+(Number a, Number b) { return modular(Op::Add, a, b); }
Number operator-(Number a, Number b) { return modular(Op::Sub, a, b); }
Number operator*(Number a, Number b) { return modular(Op::Mul, a, b); }
Number operator/(Number a, Number b) { return apply(by_kind(a.type, Op::DivS, Op::DivU, Op::Div), {a, b}); }
Number operator%(Number a, Number b) { return apply(by_kind(a.type, Op::RemS, Op::RemU, Op::Fmod), {a, b}); }
Number operator&(Number a, Number b) { return bitwise(Op::And, a, b); }
Number operator|(Number a, Number b) { return bitwise(Op::Or, a, b); }
Number operator^(Number a, Number b) { return bitwise(Op::Xor, a, b); }
Number operator<<(Number a, Number b) { return modular(Op::Shl, a, b); }
Number operator>>(Number a, Number b) { return apply(a.type.is_signed() ? Op::ShrS : Op::ShrU, {a, b.as_unsigned()}); }

Number operator==(Number a, Number b) { return equality(Op::Eq, a, b); }
Number operator!=(Number a, Number b) { return equality(Op::Ne, a, b); }
Number operator<(Number a, Number b) { return compare(by_kind(a.type, Op::LtS, Op::LtU, Op::Lt), a, b); }
Number operator<=(Number a, Number b) { return compare(by_kind(a.type, Op::LeS, Op::LeU, Op::Le), a, b); }
Number operator>(Number a, Number b) { return b < a; }
Number operator>=(Number a, Number b) { return b <= a; }

} // namespace ki::compiler
