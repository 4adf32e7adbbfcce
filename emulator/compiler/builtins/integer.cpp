// The integer functions. min, max and clamp serve floats too.
#include "compiler/builtins/builtins.hpp"
#include "support/error.hpp"

namespace ki::compiler {
namespace {

using ir::Op;

Number greatest(Number like) { return like.from_bits(like.type.greatest()); }
Number least(Number like) { return like.from_bits(like.type.least()); }

/// The end of the range on the side of `x`.
Number limit_toward(Number x) { return select(x < 0, least(x), greatest(x)); }

Number doubled_width(Number x) { return convert(x, {x.type.kind, x.type.bits * 2}); }

Number add_saturating(Number x, Number y) {
    const Number sum = x + y;
    if (!x.type.is_signed()) return select(sum < x, greatest(x), sum);
    return select(((x ^ sum) & (y ^ sum)) < 0, limit_toward(x), sum);
}

Number subtract_saturating(Number x, Number y) {
    const Number difference = x - y;
    if (!x.type.is_signed()) return select(x < y, least(x), difference);
    return select(((x ^ y) & (x ^ difference)) < 0, limit_toward(x), difference);
}

Number multiply_add_saturating(Operands in) {
    // The exact sum, in two words.
    const Number low = (in.x * in.y) + in.z;
    const Number carry = convert(low.as_unsigned() < in.z.as_unsigned(), low.type);
    const Number high = multiply_high(in.x, in.y) + carry;
    if (!low.type.is_signed()) return select(high != 0, greatest(low), low);
    const auto sign_word = [](Number x) { return x >> (x.type.bits - 1); };
    const Number signed_high = high + sign_word(in.z);
    return select(signed_high != sign_word(low), limit_toward(signed_high), low);
}

Number leading_zeros(Number x) {
    const Number word = convert(x.as_unsigned(), x.type.bits > 32 ? uint64 : uint32);
    return apply(Op::Clz, {word}) - (word.type.bits - x.type.bits);
}

Number count_ones(Number x) { return apply(Op::Popcount, {x.as_unsigned()}); }

Number rotate(Operands in) {
    const Number x = in.x.as_unsigned();
    const Number distance = in.y.as_unsigned();
    return (x << (distance & (x.type.bits - 1))) | (x >> (-distance & (x.type.bits - 1)));
}

Number upsample(Operands in) {
    return (doubled_width(in.x.as_unsigned()) << in.x.type.bits) | doubled_width(in.y.as_unsigned());
}

} // namespace

Number multiply_high(Number x, Number y) {
    if (x.type.bits >= 32) return apply(x.type.is_signed() ? Op::MulHiS : Op::MulHiU, {x, y});
    return convert((doubled_width(x) * doubled_width(y)) >> x.type.bits, x.type);
}

namespace {

Number multiply_24(Operands in) {
    if (in.x.type.bits != 32) throw Unsupported("mul24 and mad24 need integers of 32 bits");
    return apply_if({ir::Precondition::Kind::Factors24, in.x.type.is_signed()}, ir::Op::Mul, in.x, in.y);
}

} // namespace

void add_integer_builtins(BuiltinTable& table) {
    table.insert({
        {"abs", each([](Operands in) { return abs(in.x); })},
        {"abs_diff", each([](Operands in) { return max(in.x, in.y) - min(in.x, in.y); })},
        {"add_sat", each([](Operands in) { return add_saturating(in.x, in.y); })},
        {"sub_sat", each([](Operands in) { return subtract_saturating(in.x, in.y); })},
        {"hadd", each([](Operands in) { return (in.x & in.y) + ((in.x ^ in.y) >> 1); })},
        {"rhadd", each([](Operands in) { return (in.x | in.y) - ((in.x ^ in.y) >> 1); })},
        {"min", each([](Operands in) { return min(in.x, in.y); })},
        {"max", each([](Operands in) { return max(in.x, in.y); })},
        {"clamp", each_widened([](Operands in) { return if_ordered(clamp(in.x, in.y, in.z), in.y, in.z, true); })},
        {"clz", each([](Operands in) { return leading_zeros(in.x); })},
        {"ctz", each([](Operands in) { return count_ones(~in.x & (in.x - 1)); })},
        {"popcount", each([](Operands in) { return count_ones(in.x); })},
        {"mul_hi", each([](Operands in) { return multiply_high(in.x, in.y); })},
        {"mad_hi", each([](Operands in) { return multiply_high(in.x, in.y) + in.z; })},
        {"mad_sat", each(multiply_add_saturating)},
        {"mul24", each(multiply_24)},
        {"mad24", each([](Operands in) { return multiply_24(in) + in.z; })},
        {"rotate", each(rotate)},
        {"upsample", each(upsample)},
    });
}

} // namespace ki::compiler
