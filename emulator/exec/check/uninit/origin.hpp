// Where an undefined value came from, as a number that travels with it.
#pragma once

#include "findings/finding.hpp"

namespace ki::check {

/// Zero for a defined value. Otherwise one more than an index into the kernel's sources, of which the first are its
/// objects, and perhaps the `computed` bit.
using Origin = std::uint32_t;
/// The value is no mere copy of undefined bits, as that of padding is.
inline constexpr Origin computed = 1U << 31U;

using Sources = std::vector<findings::Source>;

inline const findings::Source& source_of(const Sources& sources, Origin origin) {
    return sources[(origin & ~computed) - 1];
}

} // namespace ki::check
