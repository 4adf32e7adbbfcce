// The arithmetic of C on scalars.
#pragma once

#include "ir/signature.hpp"

namespace ki::debug {

struct Number {
    ir::Scalar type{ir::Scalar::Kind::Signed, 4};
    std::uint64_t bits = 0; ///< Those beyond its size are zero.

    bool is_float() const { return type.kind == ir::Scalar::Kind::Float; }
    bool is_true() const;
    /// An integer, widened by its sign.
    std::int64_t widened() const;
};

inline constexpr ir::Scalar int_type{ir::Scalar::Kind::Signed, 4};
inline constexpr ir::Scalar long_type{ir::Scalar::Kind::Signed, 8};
inline constexpr ir::Scalar size_type{ir::Scalar::Kind::Unsigned, 8};

/// Cuts off the bits that the type has no room for.
Number integer(ir::Scalar type, std::uint64_t bits);
Number converted(Number number, ir::Scalar type);

/// These throw BadInput. "min" and "max" count as operators.
Number parse_number(const std::string& text);
Number apply_unary(std::string_view op, Number operand);
Number apply_binary(std::string_view op, Number left, Number right);

bool is_relation(std::string_view op);

} // namespace ki::debug
