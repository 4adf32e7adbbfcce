// Scalars of a kernel's types as text, and as the bits that a buffer holds.
#pragma once

#include "ops/scalars.hpp"
#include "runtime/words.hpp"

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace ki::cli {

/// Throws BadInput if the text is no number of that type.
std::uint64_t parse_scalar(ir::Scalar type, std::string_view text);

using ops::format_scalar;
using ops::scalar_value;
/// An integer wraps, and a float rounds.
std::uint64_t scalar_from_count(ir::Scalar type, std::uint64_t count);
/// Integers over their whole range, floats in [0, 1).
std::uint64_t scalar_from_noise(ir::Scalar type, std::uint64_t noise);

using runtime::parse_count;
using runtime::split;
using runtime::trim;

} // namespace ki::cli
