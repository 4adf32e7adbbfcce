#pragma once

#include "ir/range.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <span>

namespace ki::runtime {

/// "8,4": as many numbers as the range has dimensions.
inline std::string sizes_text(const ir::Range& range, const ir::Index& size, std::string_view separator = ",") {
    return fmt::format("{}", fmt::join(std::span(size).first(range.dimensions), separator));
}

} // namespace ki::runtime
