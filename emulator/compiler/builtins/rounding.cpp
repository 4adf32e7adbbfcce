// Arithmetic that rounds up, down or toward zero, which CUDA has. Each operation is rounded to the nearest double, and
// its exact error says whether that has to move. Floats are computed as doubles and rounded again in the same
// direction.
#include "compiler/builtins/builtins.hpp"

namespace ki::compiler {
namespace {

using ir::Op;

struct Result {
    Number nearest;
    Number error; ///< It has the sign of the exact result less the nearest.
};

Result two_sum(Number a, Number b) {
    const Number sum = a + b;
    const Number of_b = sum - a;
    return {sum, (a - (sum - of_b)) + (b - of_b)};
}

Number is_finite(Number x) { return !(is_inf(x) | is_nan(x)); }
Number scaled(Number x, Number exponent) { return apply(Op::Ldexp, {x, exponent}); }

/// Errors are computed on numbers near one, where they cannot underflow.
Number exponent_of(Number x) {
    return convert(apply(Op::Logb, {select(is_finite(x) & (x != 0), x, x.like(1))}), int32);
}

Result product(Operands in) {
    const auto [x, y] = std::pair(exponent_of(in.x), exponent_of(in.y));
    return {in.x * in.y, fma(scaled(in.x, -x), scaled(in.y, -y), -scaled(in.x * in.y, -x - y))};
}

Result quotient(Operands in) {
    const auto [x, y] = std::pair(exponent_of(in.x), exponent_of(in.y));
    return {in.x / in.y, fma(-scaled(in.x / in.y, y - x), scaled(in.y, -y), scaled(in.x, -x)) * scaled(in.y, -y)};
}

Result root(Operands in) {
    const Number half = exponent_of(in.x) >> 1;
    const Number nearest = apply(Op::Sqrt, {in.x});
    return {nearest, fma(-scaled(nearest, -half), scaled(nearest, -half), scaled(in.x, -half * 2))};
}

/// After Boldo and Muller's exact error of the FMA.
Result fused(Operands in) {
    const Number nearest = fma(in.x, in.y, in.z);
    const Result low = two_sum(in.z, fma(in.x, in.y, -(in.x * in.y)));
    const Result high = two_sum(in.x * in.y, low.nearest);
    const Number overflows = is_inf(nearest) & is_finite(in.x) & is_finite(in.y) & is_finite(in.z);
    return {nearest, select(overflows, -nearest, ((high.nearest - nearest) + high.error) + low.error)};
}

Result sum(Operands in) {
    const Result result = two_sum(in.x, in.y);
    return {result.nearest,
            select(is_inf(result.nearest) & is_finite(in.x) & is_finite(in.y), -result.nearest, result.error)};
}

Builtin directed(Result (*operation)(Operands), bool adds) {
    return [=](const Call& call) -> Numbers {
        const Rounding rounding = rounding_in(call.name, Rounding::Nearest);
        const auto wide = [&](std::size_t index) {
            return convert(call[std::min(index, call.arguments.size() - 1)][0], float64);
        };
        Operands in{wide(0), wide(1), wide(2)};
        // Rounding down makes an exact sum of zero negative, which computing the opposite gives.
        const bool is_mirrored = adds && rounding == Rounding::Down;
        if (is_mirrored) in = {-in.x, call.arguments.size() == 2 ? -in.y : in.y, -in.z};
        const auto [nearest, error] = operation(in);
        const Number result = redirect(nearest, error < 0, error > 0, is_mirrored ? Rounding::Up : rounding);
        return {round_to_float(is_mirrored ? -result : result, call.result_type, rounding)};
    };
}

} // namespace

void add_rounding_builtins(BuiltinTable& table) {
    for (const std::string suffix : {"_rtz", "_rtp", "_rtn"})
        table.insert({{"add" + suffix, directed(sum, true)},
                      {"fma" + suffix, directed(fused, true)},
                      {"mul" + suffix, directed(product, false)},
                      {"div" + suffix, directed(quotient, false)},
                      {"sqrt" + suffix, directed(root, false)}});
}

} // namespace ki::compiler
