// The values of a kernel's scalar types, for hosts that fill and read its arguments.
#pragma once

#include "ir/signature.hpp"

namespace ki::ops {

/// Exact for every type where long double has 64 bits of mantissa.
long double scalar_value(ir::Scalar type, std::uint64_t bits);
std::int64_t signed_value(ir::Scalar type, std::uint64_t bits);
/// Rounds to a floating-point type.
std::uint64_t float_bits(ir::Scalar type, double value);

/// Whether a byte in an array of the type belongs to a scalar, and is no padding.
bool is_in_scalar(const ir::Layout& layout, std::uint64_t offset);

/// The shortest text that parses back to the same bits.
std::string format_scalar(ir::Scalar type, std::uint64_t bits);

} // namespace ki::ops
