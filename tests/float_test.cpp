// Floating-point operators, built-ins and conversions, against the C library's long double.
#include "expressions.hpp"
#include "session/arguments/scalars.hpp"

#include <fmt/format.h>

#include <cmath>
#include <numbers>
#include <random>

namespace ki::test {
namespace {

using Real = long double;

constexpr Real pi = std::numbers::pi_v<Real>;
constexpr Real infinity = std::numeric_limits<Real>::infinity();
constexpr Real not_a_number = std::numeric_limits<Real>::quiet_NaN();

struct Format {
    const char* name;
    int digits;
    int max_exponent;

    Real ulp(Real value) const {
        return std::ldexp(Real{1}, std::max(std::ilogb(value), 1 - max_exponent) - digits + 1);
    }
    Real greatest() const { return std::ldexp(2 - std::ldexp(Real{1}, 1 - digits), max_exponent); }

    /// `to_integer` is one of the C library's four ways to round.
    Real round(Real value, Real (*to_integer)(Real)) const {
        if (!std::isfinite(value) || value == 0) return value;
        const Real rounded = to_integer(value / ulp(value)) * ulp(value);
        if (std::fabs(rounded) <= greatest()) return rounded;
        return std::copysign(to_integer(std::copysign(Real{0.75}, value)) != 0 ? infinity : greatest(), value);
    }
};

constexpr std::array formats{Format{"half", 11, 15}, Format{"float", 24, 127}, Format{"double", 53, 1023}};

struct Row {
    const char* text;
    double ulps; ///< OpenCL's bound for float. Zero is exact, a half is correctly rounded.
    Real (*expected)(Real, Real, Real);
};

Real sin_pi(Real x) {
    const Real turns = std::remainder(x, Real{2});
    return std::sin(pi * (std::fabs(turns) > 0.5 ? std::copysign(Real{1}, turns) - turns : turns));
}
Real cos_pi(Real x) { return sin_pi(0.5L - std::fabs(std::remainder(x, Real{2}))); }
Real truth(bool value) { return value ? 1 : 0; }

#define KI_ROW(text, ulps, value)                                                                                      \
    Row {                                                                                                              \
        text, ulps,                                                                                                    \
            []([[maybe_unused]] Real x, [[maybe_unused]] Real y, [[maybe_unused]] Real z) -> Real { return value; }    \
    }
#define KI_UNARY(name, ulps) KI_ROW(#name "(x)", ulps, std::name(x))
#define KI_BINARY(name, ulps) KI_ROW(#name "(x, y)", ulps, std::name(x, y))

// clang-format off
constexpr std::array rows{
    KI_ROW("x + y", 0.501, x + y), KI_ROW("x - y", 0.501, x - y), KI_ROW("x * y", 0.501, x * y),
    KI_ROW("x / y", 0.501, x / y), KI_ROW("-x", 0, -x), KI_ROW("fma(x, y, z)", 0.501, std::fma(x, y, z)),
    KI_UNARY(acos, 4), KI_UNARY(acosh, 4), KI_UNARY(asin, 4), KI_UNARY(asinh, 4), KI_UNARY(atan, 5),
    KI_UNARY(atanh, 5), KI_UNARY(cbrt, 2), KI_UNARY(ceil, 0), KI_UNARY(cos, 4), KI_UNARY(cosh, 4), KI_UNARY(erf, 16),
    KI_UNARY(erfc, 16), KI_UNARY(exp, 3), KI_UNARY(exp2, 3), KI_UNARY(expm1, 3), KI_UNARY(fabs, 0), KI_UNARY(floor, 0),
    KI_UNARY(log, 3), KI_UNARY(log10, 3), KI_UNARY(log1p, 2), KI_UNARY(log2, 3), KI_UNARY(logb, 0), KI_UNARY(rint, 0),
    KI_UNARY(round, 0), KI_UNARY(sin, 4), KI_UNARY(sinh, 4), KI_UNARY(sqrt, 0.501), KI_UNARY(tan, 5),
    KI_UNARY(tanh, 5), KI_UNARY(tgamma, 16), KI_UNARY(trunc, 0), KI_BINARY(atan2, 6), KI_BINARY(fdim, 0.501),
    KI_BINARY(fmax, 0), KI_BINARY(fmin, 0), KI_BINARY(fmod, 0), KI_BINARY(hypot, 4),
    KI_ROW("pow(x, y)", 16, std::isinf(x) ? std::pow(static_cast<double>(x), static_cast<double>(y)) : std::pow(x, y)),
    KI_BINARY(remainder, 0),
    KI_ROW("copysign(x, isnan(y) ? x : y)", 0, std::copysign(x, std::isnan(y) ? x : y)),
    KI_ROW("x > 3 && x < 1000 ? lgamma(x) : 0", 4, x > 3 && x < 1000 ? std::lgamma(x) : 0),
    KI_ROW("exp10(x)", 3, std::pow(Real{10}, x)), KI_ROW("rsqrt(x)", 2, 1 / std::sqrt(x)),
    KI_ROW("sinpi(x)", 4, sin_pi(x)), KI_ROW("cospi(x)", 4, cos_pi(x)),
    KI_ROW("cospi(x) == 0 ? 0 : tanpi(x)", 6, cos_pi(x) == 0 ? 0 : sin_pi(x) / cos_pi(x)),
    KI_ROW("asinpi(x)", 5, std::asin(x) / pi), KI_ROW("acospi(x)", 5, std::acos(x) / pi),
    KI_ROW("atanpi(x)", 5, std::atan(x) / pi), KI_ROW("atan2pi(x, y)", 6, std::atan2(x, y) / pi),
    KI_ROW("pown(x, -3)", 16, std::pow(x, Real{-3})), KI_ROW("rootn(x, 3)", 16, std::cbrt(x)),
    KI_ROW("powr(x, (T)1.5f)", 16, x < 0 ? not_a_number : std::pow(x, Real{1.5})),
    KI_ROW("ldexp(x, -9)", 0.5, std::ldexp(x, -9)),
    KI_ROW("ldexp(frexp(x, &other), other)", 0, x),
    KI_ROW("isfinite(x) && x != 0 ? ilogb(x) : 0", 0, std::isfinite(x) && x != 0 ? std::logb(x) : 0),
    KI_ROW("modf(x, &whole)", 0, std::isinf(x) ? 0 : x - std::trunc(x)), KI_ROW("whole", 0, std::trunc(x)),
    KI_ROW("fract(x, &whole)", 2, std::isinf(x) ? 0 : x - std::floor(x)), KI_ROW("whole", 0, std::floor(x)),
    KI_ROW("sincos(x, &whole)", 4, std::sin(x)), KI_ROW("whole", 4, std::cos(x)),
    KI_ROW("remquo(x, y, &other)", 0, std::remainder(x, y)),
    KI_ROW("maxmag(x, y)", 0, std::fabs(x) > std::fabs(y) ? x : (std::fabs(y) > std::fabs(x) ? y : std::fmax(x, y))),
    KI_ROW("minmag(x, y)", 0, std::fabs(x) < std::fabs(y) ? x : (std::fabs(y) < std::fabs(x) ? y : std::fmin(x, y))),
    KI_ROW("nextafter(x, y) > x", 0, truth(y > x)), KI_ROW("nextafter(x, y) < x", 0, truth(y < x)),
    KI_ROW("degrees(x)", 2, x * 180 / pi), KI_ROW("radians(x)", 2, x * pi / 180),
    KI_ROW("step(x, y)", 0, truth(!(y < x))), KI_ROW("sign(x)", 0, truth(x > 0) - truth(x < 0)),
    KI_ROW("length((T3)(x, y, z))", 4, std::sqrt((x * x) + (y * y) + (z * z))),
    KI_ROW("isless(x, y) + 2 * islessequal(x, y) + 4 * isequal(x, y) + 8 * isnotequal(x, y) + 16 * isunordered(x, y)", 0,
           truth(x < y) + (2 * truth(x <= y)) + (4 * truth(x == y)) + (8 * truth(x != y)) + (16 * truth(std::isunordered(x, y)))),
    KI_ROW("isgreater(x, y) + 2 * isgreaterequal(x, y) + 4 * islessgreater(x, y) + 8 * isordered(x, y)", 0,
           truth(x > y) + (2 * truth(x >= y)) + (4 * truth(std::islessgreater(x, y))) + (8 * truth(!std::isunordered(x, y)))),
    KI_ROW("isnan(x) + 2 * isinf(x) + 4 * isfinite(x) + 8 * (signbit(x) && !isnan(x))", 0,
           truth(std::isnan(x)) + (2 * truth(std::isinf(x))) + (4 * truth(std::isfinite(x))) + (8 * truth(std::signbit(x) && !std::isnan(x)))),
};
// clang-format on

std::uint64_t bits_of(const Format& format, Real value) {
    return session::parse_scalar(scalar_named(format.name),
                                 fmt::format("{}", static_cast<double>(format.round(value, std::nearbyint))));
}

Real value_of(const std::string& type, std::uint64_t bits) {
    const ir::Scalar scalar = scalar_named(type);
    return ops::scalar_value(scalar, bits & (~std::uint64_t{0} >> (64 - (8U * scalar.size))));
}

std::array<Column, 3> inputs_for(const Format& format) {
    Column special;
    const Real overflow = std::log(format.greatest());
    for (const Real value :
         {Real{0}, Real{0.5}, Real{1}, Real{2.5}, Real{3}, Real{255.5}, Real{0x1p31}, Real{0x1p63},
          overflow - Real{1e-7}, overflow + Real{0.5}, format.greatest(), format.ulp(0), infinity, not_a_number})
        for (const Real sign : {1, -1}) special.push_back(bits_of(format, sign * value));
    std::array<Column, 3> inputs = make_inputs(special, 400);
    // Random bits are mostly huge or tiny.
    std::mt19937 random(format.digits);
    for (Column& column : inputs)
        for (int i = 0; i < 600; ++i)
            column.push_back(bits_of(format, std::ldexp(static_cast<Real>(random()) - 0x1p31L, (i % 8) - 32)));
    return inputs;
}

bool is_close(const Format& format, Real actual, Real expected, double ulps) {
    if (std::isnan(expected) || std::isnan(actual)) return std::isnan(expected) && std::isnan(actual);
    if (actual == expected || actual == format.round(expected, std::nearbyint)) return true;
    // Infinity counts as the next value after the greatest.
    if (std::isinf(actual)) actual = std::copysign(std::ldexp(Real{2}, format.max_exponent), actual);
    return std::isfinite(expected) && std::fabs(actual - expected) <= ulps * format.ulp(expected);
}

/// Names the first input for which a result is wrong.
std::string first_error(const Column& results, const std::string& type,
                        const std::function<Real(std::size_t)>& expected,
                        const std::function<bool(Real, Real)>& is_right,
                        const std::function<std::string(std::size_t)>& input) {
    for (std::size_t i = 0; i < results.size(); ++i)
        if (const Real actual = value_of(type, results[i]); !is_right(actual, expected(i)))
            return fmt::format("{} gives {}, not {}", input(i), actual, expected(i));
    return "";
}

struct Mode {
    const char* suffix;
    Real (*to_integer)(Real);
};

const std::array modes{Mode{"_rte", std::nearbyint}, Mode{"_rtz", std::trunc}, Mode{"_rtp", std::ceil},
                       Mode{"_rtn", std::floor}};

/// `expected(value, mode)` is the right result.
void check_conversions(const std::string& from, const std::array<Column, 3>& inputs, const std::string& to,
                       const char* saturation, const std::function<Real(Real, const Mode&)>& expected) {
    std::vector<Expression> expressions;
    expressions.reserve(modes.size());
    for (const Mode& mode : modes)
        expressions.push_back({to, fmt::format("convert_{}{}{}(x)", to, saturation, mode.suffix)});
    const std::vector<Column> results = evaluate(expressions, from, inputs);
    for (std::size_t m = 0; m < modes.size(); ++m) {
        INFO(expressions[m].text << " from " << from);
        CHECK(first_error(
                  results[m], to, [&](std::size_t i) { return expected(value_of(from, inputs[0][i]), modes[m]); },
                  [](Real a, Real b) { return a == b || (std::isnan(a) && std::isnan(b)); },
                  [&](std::size_t i) { return fmt::format("{}", value_of(from, inputs[0][i])); }) == std::string());
    }
}

} // namespace

TEST_CASE("math built-ins keep OpenCL's error bounds for half, float and double") {
    for (const Format& format : formats) {
        const std::array<Column, 3> inputs = inputs_for(format);
        std::vector<Expression> expressions;
        for (const Row& row : rows) {
            std::string text = row.text;
            if (const std::size_t type = text.find("(T"); type != std::string::npos)
                text.replace(type + 1, 1, format.name);
            expressions.push_back({format.name, text});
        }
        const std::vector<Column> results = evaluate(expressions, format.name, inputs);
        const auto in = [&](std::size_t operand, std::size_t i) { return value_of(format.name, inputs[operand][i]); };
        for (std::size_t r = 0; r < rows.size(); ++r) {
            INFO(rows[r].text << " for " << format.name);
            CHECK(first_error(
                      results[r], format.name,
                      [&](std::size_t i) { return rows[r].expected(in(0, i), in(1, i), in(2, i)); },
                      [&](Real actual, Real expected) { return is_close(format, actual, expected, rows[r].ulps); },
                      [&](std::size_t i) { return fmt::format("{}, {}, {}", in(0, i), in(1, i), in(2, i)); }) ==
                  std::string());
        }
    }
}

TEST_CASE("conversions to and from floats follow their rounding mode") {
    for (const Format& format : formats) {
        const auto rounded = [&](Real value, const Mode& mode) { return format.round(value, mode.to_integer); };
        for (const Format& other : formats) check_conversions(other.name, inputs_for(other), format.name, "", rounded);
        for (const char* integer : {"char", "ushort", "int", "uint", "long", "ulong"}) {
            const Column special{
                0,    1, 2049, 65519, 65520, 0x1000001, 0x7fffffff, 0x80000000, 0x7fffffffffffffff, 0x8000000000000000,
                ~0ULL};
            check_conversions(integer, make_inputs(special, 200), format.name, "", rounded);

            const ir::Scalar type = scalar_named(integer);
            const Real span = std::ldexp(Real{1}, 8 * type.size);
            const Real least = type.kind == ir::Scalar::Kind::Signed ? -span / 2 : 0;
            check_conversions(format.name, inputs_for(format), integer, "_sat", [&](Real value, const Mode& mode) {
                return std::isnan(value) ? 0 : std::clamp(mode.to_integer(value), least, least + span - 1);
            });
        }
    }
}

} // namespace ki::test
