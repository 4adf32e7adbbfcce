// The math and common functions.
#include "compiler/builtins/builtins.hpp"

#include <limits>
#include <numbers>

namespace ki::compiler {
namespace {

using ir::Op;

constexpr double infinity = std::numeric_limits<double>::infinity();
constexpr double not_a_number = std::numeric_limits<double>::quiet_NaN();

Number of(Op op, Number x) { return apply(op, {x}); }

Builtin direct(Op op) {
    return each_widened([op](Operands in) { return ir::arity(op) == 1 ? of(op, in.x) : apply(op, {in.x, in.y}); });
}

// SLEEF gives up on these functions near the top of the range, where a simpler formula is as exact.

Number inverse_hyperbolic(Op op, Number x) {
    const Number large = op == Op::Asinh ? abs(x) > 0x1p28 : x > 0x1p28;
    return select(large, copysign(of(Op::Log, abs(x)) + std::numbers::ln2, x), of(op, x));
}

Number hyperbolic(Op op, Number x) {
    const Number root = of(Op::Exp, abs(x) * 0.5);
    const Number large = root * 0.5 * root;
    return select(abs(x) > (x.type.bits == 64 ? 709 : 88), op == Op::Sinh ? copysign(large, x) : large, of(op, x));
}

Number exponential(Number x) {
    if (x.type.bits < 64) return of(Op::Exp, x);
    const Number large = x > 709;
    return of(Op::Exp, select(large, x - 1, x)) * select(large, x.like(std::numbers::e), x.like(1));
}

Number power(Number x, Number y) {
    if (x.type.bits < 64) return apply(Op::Pow, {x, y});
    const Number magnitude = y * of(Op::Log2, abs(x));
    const Number large = (magnitude > 1023) & (magnitude < 1025);
    // For a negative x, the sign or the NaN is that of (-1)^y.
    const Number sign =
        select(x > 0, x.like(1),
               select(of(Op::Trunc, y) != y, x.like(not_a_number), 1 - (2 * abs(y - (2 * of(Op::Trunc, y * 0.5))))));
    const Number result = apply(Op::Pow, {select(large, abs(x), x), select(large, y * 0.5, y)});
    // The square of the greatest number's root would round up to infinity.
    return select(y == 1, x, select(large, sign * result * result, result));
}

/// SLEEF loses digits in tiny results, so floats are computed as doubles, and a double far to the left from one nearer
/// zero.
Number gamma(Number narrow) {
    const Number x = convert(narrow, float64);
    if (narrow.type.bits < 64) return of(Op::Tgamma, x);
    constexpr int steps = 8;
    const Number is_far = x < -150;
    Number product = x;
    for (int step = 1; step < steps; ++step) product = product * (x + step);
    return of(Op::Tgamma, select(is_far, x + steps, x)) / select(is_far, product, x.like(1));
}

Number is_whole(Number x) { return of(Op::Trunc, x) == x; }

/// x modulo 2, exactly, with x's sign.
Number half_turns(Number x) { return copysign(x - (2 * of(Op::Trunc, x * 0.5)), x); }

Number sinpi(Number x) {
    const Number turns = half_turns(x);
    return select(is_whole(turns), copysign(x.like(0), x), of(Op::Sinpi, turns));
}

// Adding zero turns -0 into the +0 that OpenCL asks for.
Number cospi(Number x) { return of(Op::Cospi, half_turns(x)) + 0; }

Number round_away(Number x) {
    const Number whole = of(Op::Trunc, x);
    return select(abs(x - whole) >= 0.5, whole + copysign(x.like(1), x), whole);
}

Number power_of_nonnegative(Number x, Number y) {
    const Number undefined =
        (x < 0) | is_nan(x) | is_nan(y) | ((y == 0) & ((x == 0) | is_inf(x))) | ((x == 1) & is_inf(y));
    return select(undefined, x.like(not_a_number), power(abs(x), y));
}

// A float cannot hold every int, so these two work in double.

Number integer_power(Number x, Number n) { return power(convert(x, float64), convert(n, float64)); }

Number integer_root(Number narrow, Number n) {
    const Number x = convert(narrow, float64);
    const Number degree = convert(n, float64);
    const Number exponent = 1 / degree;
    const Number rough = power(abs(x), exponent);
    // Makes up for the rounding of the exponent, which the logarithm magnifies.
    const Number error = fma(-exponent, degree, x.like(1)) / degree * of(Op::Log, abs(x));
    const Number root = select((rough > 0) & (rough < infinity), fma(rough, error, rough), rough);
    const Number odd = (n & 1) != 0;
    return select((n == 0) | ((x < 0) & !odd), x.like(not_a_number), select(odd, copysign(root, x), root));
}

Number scale_by(Number x, Number exponent) { return apply(Op::Ldexp, {x, exponent}); }

Number integer_logb(Number x) {
    const Number exponent = convert(of(Op::Logb, x), int32);
    return select(is_nan(x), exponent.from_bits(int32.greatest()), exponent);
}

Number by_magnitude(Number first, Number second, Operands in, Number tie) {
    return select(abs(in.x) > abs(in.y), first, select(abs(in.y) > abs(in.x), second, tie));
}

Number sign(Number x) { return select(is_nan(x), x.like(0), select(x == 0, x, copysign(x.like(1), x))); }

Number smooth_step(Operands in) {
    const Number t = clamp((in.z - in.x) / (in.y - in.x), in.x.like(0), in.x.like(1));
    return t * t * (3 - (2 * t));
}

Number quiet_nan(Operands in) {
    const NumberType type = in.x.type.with(NumberType::Kind::Float);
    const unsigned payload_bits = type.bits == 16 ? 9 : (type.bits == 32 ? 22 : 51);
    const std::uint64_t payload = (std::uint64_t{1} << payload_bits) - 1;
    const std::uint64_t quiet = type.with(NumberType::Kind::Signed).greatest() & ~payload;
    return reinterpret((in.x & in.x.from_bits(payload)) | in.x.from_bits(quiet), type);
}

// ---- Functions with a second result, which goes through the last argument

struct Pair {
    Number returned;
    Number stored;
};

Builtin with_output(Pair (*function)(Operands)) {
    return [function](const Call& call) {
        Numbers returned;
        Numbers stored;
        for (unsigned component = 0; component < call.result_width; ++component) {
            const Pair pair = function(operands_at(call, component));
            returned.push_back(convert(pair.returned, call.result_type));
            stored.push_back(pair.stored.type.is_float() ? convert(pair.stored, call.result_type) : pair.stored);
        }
        // LLVM's intrinsic returns both.
        if (call.arguments.size() == 1) return Numbers{returned[0], stored[0]};
        store(call.arguments.back().pointer, stored, {std::uint64_t{stored[0].type.bytes()} * 16});
        return returned;
    };
}

Pair fraction(Operands in) {
    const Number x = in.x;
    const Number whole = of(Op::Floor, x);
    const Number below_one = next_after(x.like(1), x.like(0));
    const Number part = select(is_inf(x) | (x == 0), copysign(x.like(0), x), min(x - whole, below_one));
    return {select(is_nan(x), x, part), whole};
}

Pair split_whole(Operands in) {
    const Number whole = of(Op::Trunc, in.x);
    return {copysign(select(is_inf(in.x), in.x.like(0), in.x - whole), in.x), whole};
}

Pair split_exponent(Operands in) {
    const Number x = widened(in.x);
    const Number ordinary = (abs(x) > 0) & (abs(x) < infinity);
    const Number exponent = integer_logb(x) + 1;
    const Number kept = select(ordinary, exponent, exponent.like(0));
    return {scale_by(x, -kept), kept};
}

Pair remainder_and_quotient(Operands in) {
    const Number x = widened(in.x);
    const Number y = abs(widened(in.y));
    // Only seven bits of the quotient are asked for.
    const Number reduced = abs(x) % (y * 128);
    const Number quotient =
        convert(of(Op::Rint, (reduced / y) - (apply(Op::Remainder, {reduced, y}) / y)), int32) & 127;
    return {apply(Op::Remainder, {x, y}), select(sign_bit(x) ^ sign_bit(in.y), -quotient, quotient)};
}

Pair log_gamma_and_sign(Operands in) {
    const Number x = widened(in.x);
    const Number one = constant(*x.builder, int32, 1);
    const Number negative = (x < 0) & !is_whole(of(Op::Floor, x) * 0.5);
    return {of(Op::Lgamma, x), select((x <= 0) & is_whole(x), one.like(0), select(negative, -one, one))};
}

} // namespace

void add_math_builtins(BuiltinTable& table) {
    constexpr double pi = std::numbers::pi;
    table.insert({
        {"asinh", each_widened([](Operands in) { return inverse_hyperbolic(Op::Asinh, in.x); })},
        {"acosh", each_widened([](Operands in) { return inverse_hyperbolic(Op::Acosh, in.x); })},
        {"exp", each_widened([](Operands in) { return exponential(in.x); })},
        {"pow", each_widened([](Operands in) { return power(in.x, in.y); })},
        {"sinh", each_widened([](Operands in) { return hyperbolic(Op::Sinh, in.x); })},
        {"cosh", each_widened([](Operands in) { return hyperbolic(Op::Cosh, in.x); })},
        {"log1p",
         each_widened([](Operands in) { return select(in.x > 1e30, of(Op::Log, in.x), of(Op::Log1p, in.x)); })},
        {"tgamma", each([](Operands in) { return gamma(in.x); })},
        {"sinpi", each_widened([](Operands in) { return sinpi(in.x); })},
        {"cospi", each_widened([](Operands in) { return cospi(in.x); })},
        {"tanpi", each_widened([](Operands in) { return sinpi(in.x) / cospi(in.x); })},
        {"asinpi", each_widened([](Operands in) { return of(Op::Asin, in.x) / pi; })},
        {"acospi", each_widened([](Operands in) { return of(Op::Acos, in.x) / pi; })},
        {"atanpi", each_widened([](Operands in) { return of(Op::Atan, in.x) / pi; })},
        {"atan2pi", each_widened([](Operands in) { return apply(Op::Atan2, {in.x, in.y}) / pi; })},
        {"ceil", direct(Op::Ceil)},
        {"floor", direct(Op::Floor)},
        {"trunc", direct(Op::Trunc)},
        {"rint", direct(Op::Rint)},
        {"round", each_widened([](Operands in) { return round_away(in.x); })},
        {"copysign", direct(Op::CopySign)},
        {"fabs", direct(Op::Abs)},
        {"fmax", direct(Op::Max)},
        {"fmin", direct(Op::Min)},
        {"fmod", direct(Op::Fmod)},
        {"remainder", direct(Op::Remainder)},
        {"sqrt", direct(Op::Sqrt)},
        {"logb", direct(Op::Logb)},
        {"ldexp", direct(Op::Ldexp)},
        {"ilogb", each_widened([](Operands in) { return integer_logb(in.x); })},
        {"rsqrt", each_widened([](Operands in) { return 1 / of(Op::Sqrt, in.x); })},
        {"fdim", each_widened([](Operands in) { return select(in.x <= in.y, in.x.like(0), in.x - in.y); })},
        {"fma", each([](Operands in) { return fma(in.x, in.y, in.z); })},
        {"mad", each([](Operands in) { return fma(in.x, in.y, in.z); })},
        {"maxmag", each_widened([](Operands in) { return by_magnitude(in.x, in.y, in, max(in.x, in.y)); })},
        {"minmag", each_widened([](Operands in) { return by_magnitude(in.y, in.x, in, min(in.x, in.y)); })},
        {"nextafter", each([](Operands in) { return next_after(in.x, in.y); })},
        {"nan", each(quiet_nan)},
        {"powr", each_widened([](Operands in) { return power_of_nonnegative(in.x, in.y); })},
        {"pown", each([](Operands in) { return integer_power(in.x, in.y); })},
        {"rootn", each([](Operands in) { return integer_root(in.x, in.y); })},
        {"fract", with_output(fraction)},
        {"modf", with_output(split_whole)},
        {"frexp", with_output(split_exponent)},
        {"remquo", with_output(remainder_and_quotient)},
        {"lgamma_r", with_output(log_gamma_and_sign)},
        {"sincos", with_output([](Operands in) { return Pair{of(Op::Sin, in.x), of(Op::Cos, in.x)}; })},

        {"degrees", each_widened([](Operands in) { return in.x * (180 / pi); })},
        {"radians", each_widened([](Operands in) { return in.x * (pi / 180); })},
        {"mix", each_widened([](Operands in) { return fma(in.y - in.x, in.z, in.x); })},
        {"step", each_widened([](Operands in) { return select(in.y < in.x, in.x.like(0), in.x.like(1)); })},
        {"smoothstep", each_widened([](Operands in) { return if_ordered(smooth_step(in), in.x, in.y, false); })},
        {"sign", each_widened([](Operands in) { return sign(in.x); })},
    });
    // The rows above take precedence.
#define KI_MATH(name, function, ...) table.try_emplace(#function, direct(Op::name));
#include "ir/opcodes.def"

    for (const std::string prefix : {"native_", "half_"}) {
        for (const char* name :
             {"cos", "exp", "exp2", "exp10", "log", "log2", "log10", "powr", "rsqrt", "sin", "sqrt", "tan"})
            table.emplace(prefix + name, table.at(name));
        table.emplace(prefix + "divide", direct(Op::Div));
        table.emplace(prefix + "recip", each([](Operands in) { return 1 / in.x; }));
    }
}

} // namespace ki::compiler
