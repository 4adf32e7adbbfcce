// OpenCL's printf.
#pragma once

#include "ir/program.hpp"

#include <functional>
#include <span>
#include <string>

namespace ki::ops {

struct PrintedValue {
    ir::Type type = ir::Type::I32;
    std::uint64_t bits = 0;
};

using StringReader = std::function<std::string(std::uint64_t address)>;

/// A conversion that is malformed, or has no argument, is printed as it stands.
std::string format_print(const ir::Print& print, std::span<const PrintedValue> values, const StringReader& read_string);

} // namespace ki::ops
