// Integer operators, built-ins and conversions, against 128-bit arithmetic.
#include "expressions.hpp"
#include "session/arguments/scalars.hpp"

#include <fmt/format.h>

#include <bit>
#include <cmath>

namespace ki::test {
namespace {

using Wide = __int128_t;

constexpr std::array type_names{"char", "uchar", "short", "ushort", "int", "uint", "long", "ulong"};

struct Integer {
    explicit Integer(const std::string& name) : scalar(scalar_named(name)) {}

    ir::Scalar scalar;
    unsigned bits = 8U * scalar.size;
    bool is_signed = scalar.kind == ir::Scalar::Kind::Signed;
    Wide least = is_signed ? -(Wide{1} << (bits - 1)) : 0;
    Wide greatest = least + (Wide{1} << bits) - 1;

    std::uint64_t wrap(Wide value) const {
        return static_cast<std::uint64_t>(value) & (~std::uint64_t{0} >> (64 - bits));
    }
    Wide value(std::uint64_t raw) const { return Wide{wrap(static_cast<Wide>(raw) - least)} + least; }
    Wide saturate(Wide value) const { return std::min(std::max(value, least), greatest); }
    /// The product of two ulongs needs the unsigned type.
    Wide high_product(Wide x, Wide y) const {
        return is_signed ? (x * y) >> bits
                         : static_cast<Wide>((static_cast<__uint128_t>(x) * static_cast<__uint128_t>(y)) >> bits);
    }
};

struct In {
    const Integer& type;
    Wide x;
    Wide y;
    Wide z;
    /// Narrow types are promoted to int before a shift.
    unsigned distance() const { return static_cast<unsigned>(y) & (std::max(type.bits, 32U) - 1); }
    Wide product() const { return type.wrap(x) * type.wrap(y); }
};

struct Row {
    const char* text;
    Wide (*expected)(const In&);
};

Wide rotated(const In& in) {
    const unsigned distance = static_cast<unsigned>(in.y) & (in.type.bits - 1);
    const auto bits = static_cast<__uint128_t>(in.type.wrap(in.x));
    return in.type.wrap(static_cast<Wide>((bits << distance) | (bits >> (in.type.bits - distance))));
}

Wide multiply_add_saturated(const In& in) {
    if (!in.type.is_signed && in.type.high_product(in.x, in.y) != 0) return in.type.greatest;
    return in.type.saturate((in.x * in.y) + in.z);
}

constexpr std::array rows{
    Row{"x + y", [](const In& in) { return in.x + in.y; }},
    Row{"x - y", [](const In& in) { return in.x - in.y; }},
    Row{"x * y", [](const In& in) { return in.product(); }},
    Row{"x / (y ? y : 1)", [](const In& in) { return in.x / (in.y != 0 ? in.y : 1); }},
    Row{"x % (y ? y : 1)", [](const In& in) { return in.x % (in.y != 0 ? in.y : 1); }},
    Row{"x / 8 + x % 8", [](const In& in) { return (in.x / 8) + (in.x % 8); }},
    Row{"(x & y) ^ (~x | z)", [](const In& in) { return (in.x & in.y) ^ (~in.x | in.z); }},
    Row{"x << y", [](const In& in) -> Wide { return static_cast<std::uint64_t>(in.x) << in.distance(); }},
    Row{"x >> y", [](const In& in) { return in.x >> in.distance(); }},
    Row{"(x < y) + 2 * (x <= y) + 4 * (x == y) + 8 * (x != y) + 16 * (x > y) + 32 * (x >= y)",
        [](const In& in) -> Wide { return in.x == in.y ? 38 : (in.x < in.y ? 11 : 56); }},
    Row{"abs(x)", [](const In& in) { return std::max(in.x, -in.x); }},
    Row{"abs_diff(x, y)", [](const In& in) { return std::max(in.x - in.y, in.y - in.x); }},
    Row{"add_sat(x, y)", [](const In& in) { return in.type.saturate(in.x + in.y); }},
    Row{"sub_sat(x, y)", [](const In& in) { return in.type.saturate(in.x - in.y); }},
    Row{"hadd(x, y)", [](const In& in) { return (in.x + in.y) >> 1U; }},
    Row{"rhadd(x, y)", [](const In& in) { return (in.x + in.y + 1) >> 1U; }},
    Row{"min(x, y)", [](const In& in) { return std::min(in.x, in.y); }},
    Row{"max(x, y)", [](const In& in) { return std::max(in.x, in.y); }},
    Row{"clamp(x, min(y, z), max(y, z))",
        [](const In& in) { return std::clamp(in.x, std::min(in.y, in.z), std::max(in.y, in.z)); }},
    Row{"clz(x)", [](const In& in) -> Wide { return in.type.bits - std::bit_width(in.type.wrap(in.x)); }},
    Row{"ctz(x)",
        [](const In& in) -> Wide { return std::min<Wide>(std::countr_zero(in.type.wrap(in.x)), in.type.bits); }},
    Row{"popcount(x)", [](const In& in) -> Wide { return std::popcount(in.type.wrap(in.x)); }},
    Row{"mul_hi(x, y)", [](const In& in) { return in.type.high_product(in.x, in.y); }},
    Row{"mad_hi(x, y, z)", [](const In& in) { return in.type.high_product(in.x, in.y) + in.z; }},
    Row{"mad_sat(x, y, z)", multiply_add_saturated},
    Row{"rotate(x, y)", rotated},
    Row{"bitselect(x, y, z)", [](const In& in) { return (in.x & ~in.z) | (in.y & in.z); }},
    Row{"select(x, y, z)", [](const In& in) { return in.z != 0 ? in.y : in.x; }},
};

std::array<Column, 3> inputs_for(const Integer& type) {
    Column special;
    for (const Wide value :
         {Wide{0}, Wide{1}, Wide{2}, Wide{7}, Wide{-1}, Wide{-2}, Wide{33}, Wide{65519}, Wide{65520},
          Wide{(1 << 24) + 1}, type.least, type.least + 1, type.greatest, type.greatest - 1, type.greatest / 2})
        special.push_back(type.wrap(value));
    return make_inputs(special, 300);
}

} // namespace

TEST_CASE("integer operators and built-ins are exact for every type") {
    for (const char* name : type_names) {
        const Integer type(name);
        const std::array<Column, 3> inputs = inputs_for(type);
        std::vector<Expression> expressions;
        expressions.reserve(rows.size());
        for (const Row& row : rows) expressions.push_back({name, row.text});
        const std::vector<Column> results = evaluate(expressions, name, inputs);
        for (std::size_t r = 0; r < rows.size(); ++r) {
            Column expected;
            for (std::size_t i = 0; i < inputs[0].size(); ++i)
                expected.push_back(type.wrap(rows[r].expected(
                    {type, type.value(inputs[0][i]), type.value(inputs[1][i]), type.value(inputs[2][i])})));
            INFO(rows[r].text << " for " << name);
            CHECK(results[r] == expected);
        }
    }
}

TEST_CASE("conversions between integer types wrap or saturate") {
    for (const char* name : type_names) {
        const Integer from(name);
        const std::array<Column, 3> inputs = inputs_for(from);
        std::vector<Expression> expressions;
        for (const char* target : type_names)
            for (const char* suffix : {"", "_sat"})
                expressions.push_back({target, fmt::format("convert_{}{}(x)", target, suffix)});
        const std::vector<Column> results = evaluate(expressions, name, inputs);
        for (std::size_t e = 0; e < expressions.size(); ++e) {
            const Integer to(expressions[e].result_type);
            Column expected;
            for (const std::uint64_t raw : inputs[0])
                expected.push_back(to.wrap(e % 2 == 0 ? from.value(raw) : to.saturate(from.value(raw))));
            INFO(expressions[e].text << " from " << name);
            CHECK(results[e] == expected);
        }
    }
}

} // namespace ki::test
