// What each pure operation means. Both engines run these definitions: on scalars, and on xsimd batches where a row is
// marked Batched. Every operation is total, since the SIMD engine also computes on the stale values of idle lanes.
#pragma once

#include "exec/ops/half.hpp"
#include "exec/ops/math.hpp"
#include "ir/opcode.hpp"

#include <bit>
#include <cmath>
#include <cstdint>
#include <limits>
#include <tuple>
#include <type_traits>

namespace ki::ops {

template <class T> inline constexpr unsigned bits_in = 8 * sizeof(T);

/// Division by zero gives zero; the lowest value divided by -1 wraps.
template <class T> T quotient(T a, T b) {
    using Unsigned = std::make_unsigned_t<T>;
    const bool negates = std::is_signed_v<T> && b == static_cast<T>(-1);
    const T divisor = b == 0 || negates ? 1 : b;
    T result;
    // No vector unit divides integers, and a double holds the quotient of 32-bit ones well enough to truncate.
    if constexpr (sizeof(T) == 4) result = static_cast<T>(static_cast<double>(a) / static_cast<double>(divisor));
    else result = a / divisor;
    result = negates ? static_cast<T>(0 - static_cast<Unsigned>(a)) : result;
    return b == 0 ? 0 : result;
}

template <class T> T modulus(T a, T b) {
    using Unsigned = std::make_unsigned_t<T>;
    return static_cast<T>(static_cast<Unsigned>(a) -
                          (static_cast<Unsigned>(quotient(a, b)) * static_cast<Unsigned>(b)));
}

template <class T> T high_product(T a, T b) {
    using Long = std::conditional_t<std::is_signed_v<T>, std::int64_t, std::uint64_t>;
    using Huge = std::conditional_t<std::is_signed_v<T>, __int128_t, __uint128_t>;
    using Product = std::conditional_t<sizeof(T) == 4, Long, Huge>;
    return static_cast<T>((Product{a} * Product{b}) >> bits_in<T>);
}

/// Truncates. Values beyond the range give its ends, and a NaN gives zero.
template <class Integer, class Float> Integer saturated(Float value) {
    using Limits = std::numeric_limits<Integer>;
    constexpr auto low = static_cast<Float>(Limits::min());
    constexpr Float high = 2 * static_cast<Float>(Integer{1} << (Limits::digits - 1));
    const auto inside = static_cast<Integer>(value > low && value < high ? value : 0);
    return value >= high ? Limits::max() : (value <= low ? Limits::min() : inside);
}

/// Whether a sum or a difference of signed integers wraps, given their bits.
template <class T> bool sum_wraps(T a, T b) { return ((a ^ (a + b)) & (b ^ (a + b))) >> (bits_in<T> - 1) != 0; }
template <class T> bool difference_wraps(T a, T b) { return ((a ^ b) & (a ^ (a - b))) >> (bits_in<T> - 1) != 0; }

template <class T> bool product_wraps(T a, T b) {
    if constexpr (sizeof(T) == 4) {
        // A double rounds only products that are far out of range, and vector units multiply those.
        const double product = static_cast<double>(a) * static_cast<double>(b);
        return (product < -0x1p31) | (product >= 0x1p31);
    } else {
        return __builtin_mul_overflow(a, b, &a);
    }
}

template <class T> T select(bool condition, T if_true, T if_false) { return condition ? if_true : if_false; }

// Batches find xsimd's functions of these names by argument-dependent lookup.
using std::isnan;
using std::max;
using std::min;
using std::sqrt;

enum Trait : std::uint8_t {
    Plain = 0,
    Signed = 1, ///< Integer operands are read as signed.
    Batched = 2,
    SignedBatched = Signed | Batched,
};

template <ir::Op op> struct Meaning : Math<op> {
    static constexpr Trait traits = Plain;
};

#define KI_MEANING(op, kind, expression)                                                                               \
    template <> struct Meaning<ir::Op::op> {                                                                           \
        static constexpr Trait traits = kind;                                                                          \
        template <class A, class B = int, class C = int>                                                               \
        static auto apply(A a, [[maybe_unused]] B b = {}, [[maybe_unused]] C c = {}) {                                 \
            return expression;                                                                                         \
        }                                                                                                              \
    };

// clang-format off
KI_MEANING(Add,       Batched,       a + b)
KI_MEANING(Sub,       Batched,       a - b)
KI_MEANING(Mul,       Batched,       a * b)
KI_MEANING(DivS,      Signed,        quotient(a, b))
KI_MEANING(DivU,      Plain,         quotient(a, b))
KI_MEANING(RemS,      Signed,        modulus(a, b))
KI_MEANING(RemU,      Plain,         modulus(a, b))
KI_MEANING(MulHiS,    Signed,        high_product(a, b))
KI_MEANING(MulHiU,    Plain,         high_product(a, b))
KI_MEANING(And,       Batched,       a & b)
KI_MEANING(Or,        Batched,       a | b)
KI_MEANING(Xor,       Batched,       a ^ b)
KI_MEANING(Shl,       Plain,         a << (b & (bits_in<A> - 1)))
KI_MEANING(ShrS,      Signed,        a >> (b & A{bits_in<A> - 1}))
KI_MEANING(ShrU,      Plain,         a >> (b & (bits_in<A> - 1)))
KI_MEANING(MinS,      Signed,        min(a, b))
KI_MEANING(MinU,      Plain,         min(a, b))
KI_MEANING(MaxS,      Signed,        max(a, b))
KI_MEANING(MaxU,      Plain,         max(a, b))
KI_MEANING(Clz,       Plain,         std::countl_zero(a))
KI_MEANING(Popcount,  Plain,         std::popcount(a))

KI_MEANING(Eq,        Batched,       a == b)
KI_MEANING(Ne,        Batched,       !(a == b))
KI_MEANING(LtS,       SignedBatched, a < b)
KI_MEANING(LtU,       Batched,       a < b)
KI_MEANING(LeS,       SignedBatched, !(b < a))
KI_MEANING(LeU,       Batched,       !(b < a))
KI_MEANING(Lt,        Batched,       a < b)
KI_MEANING(Le,        Batched,       a <= b)
KI_MEANING(Select,    Batched,       select(a, b, c))

KI_MEANING(Div,       Batched,       a / b)
KI_MEANING(Fma,       Plain,         std::fma(a, b, c))
KI_MEANING(Neg,       Plain,         -a)
KI_MEANING(Abs,       Plain,         std::fabs(a))
KI_MEANING(CopySign,  Plain,         std::copysign(a, b))
KI_MEANING(Min,       Plain,         b < a || isnan(a) ? b : a)
KI_MEANING(Max,       Plain,         a < b || isnan(a) ? b : a)
KI_MEANING(Sqrt,      Batched,       sqrt(a))
KI_MEANING(Floor,     Plain,         std::floor(a))
KI_MEANING(Ceil,      Plain,         std::ceil(a))
KI_MEANING(Trunc,     Plain,         std::trunc(a))
KI_MEANING(Rint,      Plain,         std::nearbyint(a))
KI_MEANING(Fmod,      Plain,         std::fmod(a, b))
KI_MEANING(Remainder, Plain,         std::remainder(a, b))
KI_MEANING(NextAfter, Plain,         std::nextafter(a, b))
KI_MEANING(Logb,      Plain,         std::logb(a))
KI_MEANING(Ldexp,     Signed,        std::ldexp(a, b))

KI_MEANING(HalfAdd,   Plain,         to_half(from_half(a) + from_half(b)))
KI_MEANING(HalfSub,   Plain,         to_half(from_half(a) - from_half(b)))
KI_MEANING(HalfMul,   Plain,         to_half(from_half(a) * from_half(b)))
// A float would round twice.
KI_MEANING(HalfFma,   Plain,         to_half((double{from_half(a)} * from_half(b)) + from_half(c)))

KI_MEANING(ExtendS,   Signed,        std::int64_t{a})
KI_MEANING(ExtendU,   Plain,         std::uint64_t{a})
KI_MEANING(Wrap,      Plain,         static_cast<std::uint32_t>(a))
KI_MEANING(ToI32S,    Plain,         saturated<std::int32_t>(a))
KI_MEANING(ToI32U,    Plain,         saturated<std::uint32_t>(a))
KI_MEANING(ToI64S,    Plain,         saturated<std::int64_t>(a))
KI_MEANING(ToI64U,    Plain,         saturated<std::uint64_t>(a))
KI_MEANING(ToF32S,    Signed,        static_cast<float>(a))
KI_MEANING(ToF32U,    Plain,         static_cast<float>(a))
KI_MEANING(ToF64S,    Signed,        static_cast<double>(a))
KI_MEANING(ToF64U,    Plain,         static_cast<double>(a))
KI_MEANING(Promote,   Plain,         static_cast<double>(a))
KI_MEANING(Demote,    Plain,         static_cast<float>(a))
KI_MEANING(FromHalf,  Plain,         from_half(a))
KI_MEANING(ToHalf,    Plain,         to_half(a))
KI_MEANING(AsI32,     Plain,         std::bit_cast<std::uint32_t>(a))
KI_MEANING(AsI64,     Plain,         std::bit_cast<std::uint64_t>(a))
KI_MEANING(AsF32,     Plain,         std::bit_cast<float>(a))
KI_MEANING(AsF64,     Plain,         std::bit_cast<double>(a))

KI_MEANING(TestAdd,   Plain,         sum_wraps(a, b) ? c : 0)
KI_MEANING(TestSub,   Plain,         difference_wraps(a, b) ? c : 0)
KI_MEANING(TestMul,   Signed,        product_wraps(a, b) ? c : 0)
KI_MEANING(TestLess,  Plain,         a < b ? 0 : c)
// clang-format on
#undef KI_MEANING

template <ir::Type type, bool is_signed = false>
using Native =
    std::tuple_element_t<static_cast<std::size_t>(type),
                         std::conditional_t<is_signed, std::tuple<bool, std::int32_t, std::int64_t, float, double>,
                                            std::tuple<bool, std::uint32_t, std::uint64_t, float, double>>>;

template <ir::Op op, ir::Type type, std::size_t index>
using Operand = Native<ir::operand_type(op, type, index), (Meaning<op>::traits & Signed) != 0>;
template <ir::Op op, ir::Type type> using Result = Native<ir::result_type(op, type)>;

/// A scalar register holds the bits of its value, zero-extended.
template <class T> T from_bits(std::uint64_t bits) {
    if constexpr (std::is_same_v<T, float>) return std::bit_cast<float>(static_cast<std::uint32_t>(bits));
    else if constexpr (std::is_same_v<T, double>) return std::bit_cast<double>(bits);
    else return static_cast<T>(bits);
}

template <class T> std::uint64_t to_bits(T value) {
    if constexpr (std::is_same_v<T, bool>) return value ? 1 : 0;
    else if constexpr (sizeof(T) == 4) return std::bit_cast<std::uint32_t>(value);
    else return std::bit_cast<std::uint64_t>(value);
}

/// Operands beyond the arity are ignored.
template <ir::Op op, ir::Type type> std::uint64_t evaluate(std::uint64_t a, std::uint64_t b, std::uint64_t c) {
    const std::array operands{a, b, c};
    return [&]<std::size_t... index>(std::index_sequence<index...>) {
        return to_bits(
            static_cast<Result<op, type>>(Meaning<op>::apply(from_bits<Operand<op, type, index>>(operands[index])...)));
    }(std::make_index_sequence<ir::arity(op)>{});
}

} // namespace ki::ops
