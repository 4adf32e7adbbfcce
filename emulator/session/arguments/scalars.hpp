// Scalars of a kernel's types as text, and as the bits that a buffer holds.
#pragma once

#include "exec/ops/scalars.hpp"
#include "support/text.hpp"

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace ki::session {

/// Throws BadInput if the text is no number of that type.
std::uint64_t parse_scalar(ir::Scalar type, std::string_view text);

/// An integer wraps, and a float rounds.
std::uint64_t scalar_from_count(ir::Scalar type, std::uint64_t count);
/// Integers over their whole range, floats in [0, 1).
std::uint64_t scalar_from_noise(ir::Scalar type, std::uint64_t noise);

} // namespace ki::session
