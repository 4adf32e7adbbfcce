// LLVM's intrinsics and SPIR-V's instructions that have no counterpart in OpenCL C. Clang emits the first for its own
// built-ins, on which the C++ standard library rests.
#include "compiler/builtins/builtins.hpp"

#include <algorithm>

namespace ki::compiler {
namespace {

Number funnel_shift(Operands in, bool is_left) {
    const double bits = in.x.type.bits;
    const Number distance = in.z % bits;
    const Number left = is_left ? distance : bits - distance;
    return select(distance == 0, is_left ? in.x : in.y, (in.x << left) | (in.y >> (bits - left)));
}

Number swap_bytes(Operands in) {
    Numbers bytes = repack({in.x}, {in.x.type.bytes(), {NumberType::Kind::Unsigned, 8}});
    std::ranges::reverse(bytes);
    return repack(bytes, {in.x.type})[0];
}

Number reverse_bits(Operands in) {
    Number bits = in.x.type.bits > 8 ? swap_bytes(in) : in.x;
    for (const auto& [distance, mask] :
         {std::pair(4, 0x0f0f0f0f0f0f0f0fU), {2, 0x3333333333333333U}, {1, 0x5555555555555555U}})
        bits = ((bits >> distance) & bits.from_bits(mask)) | ((bits & bits.from_bits(mask)) << distance);
    return bits;
}

/// A NaN wins, and -0 is below +0.
Number extreme(Operands in, bool is_least) {
    const Number is_below = (in.x < in.y) | ((in.x == in.y) & sign_bit(in.x));
    return select(is_nan(in.x) | is_nan(in.y), in.x + in.y, select(is_least ? is_below : !is_below, in.x, in.y));
}

/// SPIR-V returns all the low words, and then all the high ones.
Builtin in_two_words(std::pair<Number, Number> (*function)(Number, Number)) {
    return [function](const Call& call) {
        Numbers words(call.result_width);
        for (std::size_t i = 0, half = words.size() / 2; i < half; ++i) {
            const auto [low, high] = function(call[0].at(i), call[1].at(i));
            std::tie(words[i], words[half + i]) = std::pair(low, convert(high, low.type));
        }
        return words;
    };
}

/// The bits of the mask are: two kinds of NaN, then from -infinity up through normal, subnormal and zero to +infinity.
Numbers is_in_class(const Call& call) {
    const Number x = call[0][0];
    const std::uint64_t mask = call.builder.constant_bits(call[1][0].id).value();
    const std::array magnitudes{x == 0, (x != 0) & !(is_normal(x) | is_inf(x) | is_nan(x)), is_normal(x), is_inf(x)};
    Number result = is_nan(x) & constant(call.builder, boolean, (mask & 3U) != 0 ? 1 : 0);
    for (unsigned i = 0; i < magnitudes.size(); ++i) {
        if (((mask >> (5 - i)) & 1U) != 0) result = result | (magnitudes[i] & sign_bit(x));
        if (((mask >> (6 + i)) & 1U) != 0) result = result | (magnitudes[i] & !sign_bit(x));
    }
    return {result};
}

Builtin with_overflow(bool is_signed, char operation) {
    return [=](const Call& call) -> Numbers {
        const Number x = is_signed ? call[0][0].as_signed() : call[0][0];
        const Number y = is_signed ? call[1][0].as_signed() : call[1][0];
        if (operation == '+') return {x + y, is_signed ? ((x ^ (x + y)) & (y ^ (x + y))) < 0 : x + y < x};
        if (operation == '-') return {x - y, is_signed ? ((x ^ y) & (x ^ (x - y))) < 0 : x < y};
        return {x * y, multiply_high(x, y) != (is_signed ? (x * y) >> (x.type.bits - 1) : x.like(0))};
    };
}

Builtin to_integer(const char* rounding) {
    return [rounding](const Call& call) {
        Call rounded = call;
        rounded.name = rounding;
        rounded.result_type = call[0][0].type;
        return Numbers{convert(expand_builtin(rounded).value()[0], call.result_type.with(NumberType::Kind::Signed))};
    };
}

} // namespace

void add_compiler_builtins(BuiltinTable& table) {
    table.insert({
        {"fshl", each([](Operands in) { return funnel_shift(in, true); })},
        {"fshr", each([](Operands in) { return funnel_shift(in, false); })},
        {"bswap", each(swap_bytes)},
        {"bitreverse", each(reverse_bits)},
        {"minimum", each_widened([](Operands in) { return extreme(in, true); })},
        {"maximum", each_widened([](Operands in) { return extreme(in, false); })},
        {"add_with_carry", in_two_words([](Number x, Number y) { return std::pair(x + y, x + y < x); })},
        {"subtract_with_borrow", in_two_words([](Number x, Number y) { return std::pair(x - y, x < y); })},
        {"multiply_extended", in_two_words([](Number x, Number y) { return std::pair(x * y, multiply_high(x, y)); })},
        {"is.fpclass", is_in_class},
        {"lround", to_integer("round")},
        {"llround", to_integer("round")},
        {"lrint", to_integer("rint")},
        {"llrint", to_integer("rint")},
        {"sadd.with.overflow", with_overflow(true, '+')},
        {"uadd.with.overflow", with_overflow(false, '+')},
        {"ssub.with.overflow", with_overflow(true, '-')},
        {"usub.with.overflow", with_overflow(false, '-')},
        {"smul.with.overflow", with_overflow(true, '*')},
        {"umul.with.overflow", with_overflow(false, '*')},
    });
}

} // namespace ki::compiler
