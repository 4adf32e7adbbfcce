// Scalars of a kernel's types as text, and as the bits that a buffer holds.
#pragma once

#include "ops/scalars.hpp"

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace ki::cli {

/// Throws BadInput if the text is no number of that type.
std::uint64_t parse_scalar(ir::Scalar type, std::string_view text);
/// For counts and sizes.
std::uint64_t parse_count(std::string_view text);

/// The shortest text that parses back to the same bits.
std::string format_scalar(ir::Scalar type, std::uint64_t bits);

using ops::scalar_value;
/// An integer wraps, and a float rounds.
std::uint64_t scalar_from_count(ir::Scalar type, std::uint64_t count);
/// Integers over their whole range, floats in [0, 1).
std::uint64_t scalar_from_noise(ir::Scalar type, std::uint64_t noise);

std::string_view trim(std::string_view text);
std::vector<std::string_view> split(std::string_view text, char separator);

} // namespace ki::cli
