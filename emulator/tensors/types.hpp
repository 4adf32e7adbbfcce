// The types of a tensor's elements, and what their bits mean.
#pragma once

#include "ir/signature.hpp"

#include <complex>
#include <cstddef>

namespace ki::tensors {

/// Numbered as in PoCL's header, which has no Bool.
enum class Type : std::uint8_t {
    UInt4 = 1,
    UInt8,
    UInt16,
    UInt32,
    UInt64,
    Int4,
    Int8,
    Int16,
    Int32,
    Int64,
    Fp8E4M3,
    Fp8E5M2,
    Float16,
    Float32,
    Float64,
    BFloat16,
    Complex64,
    Complex128,
    Bool,
};

enum class Kind : std::uint8_t { Unsigned, Signed, Float, Complex, Bool };

struct TypeRow {
    std::string_view name;
    Kind kind;
    unsigned size; ///< In bytes. Four bits take a whole one.
    int digits; ///< All bits of an integer, or the precision of a float or of each of its parts.
    int exponent_bits = 0;
};

inline constexpr std::array type_rows{
    TypeRow{"uint4", Kind::Unsigned, 1, 4},
    TypeRow{"uint8", Kind::Unsigned, 1, 8},
    TypeRow{"uint16", Kind::Unsigned, 2, 16},
    TypeRow{"uint32", Kind::Unsigned, 4, 32},
    TypeRow{"uint64", Kind::Unsigned, 8, 64},
    TypeRow{"int4", Kind::Signed, 1, 4},
    TypeRow{"int8", Kind::Signed, 1, 8},
    TypeRow{"int16", Kind::Signed, 2, 16},
    TypeRow{"int32", Kind::Signed, 4, 32},
    TypeRow{"int64", Kind::Signed, 8, 64},
    TypeRow{"float8_e4m3", Kind::Float, 1, 4, 4},
    TypeRow{"float8_e5m2", Kind::Float, 1, 3, 5},
    TypeRow{"float16", Kind::Float, 2, 11, 5},
    TypeRow{"float32", Kind::Float, 4, 24, 8},
    TypeRow{"float64", Kind::Float, 8, 53, 11},
    TypeRow{"bfloat16", Kind::Float, 2, 8, 8},
    TypeRow{"complex64", Kind::Complex, 8, 24, 8},
    TypeRow{"complex128", Kind::Complex, 16, 53, 11},
    TypeRow{"bool", Kind::Bool, 1, 1},
};

constexpr const TypeRow& row_of(Type type) { return type_rows.at(static_cast<std::size_t>(type) - 1); }
constexpr std::string_view name(Type type) { return row_of(type).name; }
constexpr unsigned size_of(Type type) { return row_of(type).size; }
constexpr Kind kind_of(Type type) { return row_of(type).kind; }
constexpr bool is_integer(Type type) { return kind_of(type) <= Kind::Signed; }
constexpr bool is_complex(Type type) { return kind_of(type) == Kind::Complex; }
/// Returns the type of a number's real part.
constexpr Type part_of(Type type) {
    if (!is_complex(type)) return type;
    return type == Type::Complex64 ? Type::Float32 : Type::Float64;
}

/// Throws BadInput, with the names that there are.
Type type_named(std::string_view text);
Type type_of(ir::Scalar scalar);
/// Whether every value of `narrow` is one of `wide`, and both are integers, floats or complex.
bool widens_to(Type narrow, Type wide);

/// Exact for every type where long double has 64 bits of mantissa.
using Real = long double;
using Value = std::complex<Real>;

Value load(Type type, const std::byte* bytes);
/// A float rounds to nearest, ties to even. An integer is truncated and saturates, with zero for a NaN.
void store(Type type, std::byte* bytes, Value value);
/// What the type makes of a value.
Value rounded(Type type, Value value);
/// Of an integer type: its value modulo 2^64, and the low bits of such a number.
std::uint64_t wrapped(Real integer);
void store_wrapped(Type type, std::byte* bytes, std::uint64_t bits);

/// The gap between a float type's numbers around a value.
Real ulp_at(Type type, Real value);

std::string text_of(Type type, Value value);
/// Such as "2", "0.5" or "1-2i". Throws BadInput.
Value parse_value(std::string_view text);

} // namespace ki::tensors
