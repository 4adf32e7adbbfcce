// Scalars of the source language, with C's operators. This is where integers of any width and halves become
// operations on the five register types.
#pragma once

#include "compiler/lower/builder.hpp"

#include <vector>

namespace ki::compiler {

struct NumberType {
    enum class Kind : std::uint8_t { Signed, Unsigned, Float };
    Kind kind = Kind::Unsigned;
    unsigned bits = 32;

    bool operator==(const NumberType&) const = default;
    bool is_float() const { return kind == Kind::Float; }
    bool is_signed() const { return kind == Kind::Signed; }
    bool is_half() const { return is_float() && bits == 16; }
    bool is_bool() const { return bits == 1; }
    unsigned bytes() const { return (bits + 7) / 8; }
    NumberType with(Kind other) const { return {other, bits}; }
    ir::Type registers() const;

    /// The range of an integer type, as 64 bits.
    std::uint64_t greatest() const { return ~std::uint64_t{0} >> (64 - bits) >> (is_signed() ? 1U : 0U); }
    std::uint64_t least() const { return is_signed() ? ~greatest() : 0; }
};

inline constexpr NumberType boolean{NumberType::Kind::Unsigned, 1};
inline constexpr NumberType int32{NumberType::Kind::Signed, 32};
inline constexpr NumberType uint32{NumberType::Kind::Unsigned, 32};
inline constexpr NumberType int64{NumberType::Kind::Signed, 64};
inline constexpr NumberType uint64{NumberType::Kind::Unsigned, 64};
inline constexpr NumberType float16{NumberType::Kind::Float, 16};
inline constexpr NumberType float32{NumberType::Kind::Float, 32};
inline constexpr NumberType float64{NumberType::Kind::Float, 64};

struct Number {
    Builder* builder = nullptr;
    ir::ValueId id = ir::none;
    NumberType type;

    /// Constants of this number's type. A half is made with from_bits().
    Number like(double value) const;
    Number from_bits(std::uint64_t bits) const;
    Number as_signed() const { return {builder, id, type.with(NumberType::Kind::Signed)}; }
    Number as_unsigned() const { return {builder, id, type.with(NumberType::Kind::Unsigned)}; }
};

/// A vector, or a flattened aggregate.
using Numbers = std::vector<Number>;

Number constant(Builder& builder, NumberType type, std::uint64_t bits);

/// A C cast. A float out of the range of a 32- or 64-bit integer saturates.
Number convert(Number value, NumberType to);
/// As convert(), from a float to an integer, but the result is undefined unless the value fits the type `range`.
Number convert_if_fits(Number value, NumberType to, NumberType range);
/// As apply(), on integers of 32 or 64 bits, but the result is undefined unless the precondition holds.
Number apply_if(ir::Precondition precondition, ir::Op op, Number a, Number b);
/// The same bits as another type of the same width.
Number reinterpret(Number value, NumberType to);
/// The same bits, little-endian, cut into other types.
Numbers repack(const Numbers& values, const std::vector<NumberType>& to);

/// A pure operation whose operands and result have one type.
Number apply(ir::Op op, const Numbers& operands);
Number select(Number condition, Number if_true, Number if_false);
/// The value at `index`, or the first if there is none.
Number pick(const Numbers& values, Number index);
Number min(Number a, Number b);
Number max(Number a, Number b);

Number operator-(Number a);
Number operator~(Number a);
Number operator!(Number a);

// The right operand has the left one's type; a literal is given it.
#define KI_NUMBER_OPERATOR(symbol)                                                                                     \
    Number operator symbol(Number a, Number b);                                                                        \
    inline Number operator symbol(Number a, double b) { return a symbol a.like(b); }                                   \
    inline Number operator symbol(double a, Number b) { return b.like(a) symbol b; }
KI_NUMBER_OPERATOR(+)
KI_NUMBER_OPERATOR(-)
KI_NUMBER_OPERATOR(*)
KI_NUMBER_OPERATOR(/)
KI_NUMBER_OPERATOR(%)
KI_NUMBER_OPERATOR(&)
KI_NUMBER_OPERATOR(|)
KI_NUMBER_OPERATOR(^)
KI_NUMBER_OPERATOR(<<)
KI_NUMBER_OPERATOR(>>)
KI_NUMBER_OPERATOR(==)
KI_NUMBER_OPERATOR(!=)
KI_NUMBER_OPERATOR(<)
KI_NUMBER_OPERATOR(<=)
KI_NUMBER_OPERATOR(>)
KI_NUMBER_OPERATOR(>=)
#undef KI_NUMBER_OPERATOR

} // namespace ki::compiler
