#include "exec/ops/scalars.hpp"

#include "exec/ops/arithmetic.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace ki::ops {

std::int64_t signed_value(ir::Scalar type, std::uint64_t bits) {
    const unsigned spare = 64 - (8U * type.size);
    return static_cast<std::int64_t>(bits << spare) >> spare;
}

long double scalar_value(ir::Scalar type, std::uint64_t bits) {
    if (type.kind == ir::Scalar::Kind::Unsigned) return static_cast<long double>(bits);
    if (type.kind == ir::Scalar::Kind::Signed) return static_cast<long double>(signed_value(type, bits));
    if (type.size == 2) return from_half(static_cast<std::uint32_t>(bits));
    return type.size == 4 ? from_bits<float>(bits) : from_bits<double>(bits);
}

std::uint64_t float_bits(ir::Scalar type, double value) {
    if (type.size == 2) return to_half(value);
    return type.size == 4 ? to_bits(static_cast<float>(value)) : to_bits(value);
}

bool is_in_scalar(const ir::Layout& layout, std::uint64_t offset) {
    return std::ranges::any_of(layout.fields, [within = offset % layout.size](const ir::Field& field) {
        return within - field.offset < std::uint64_t{field.count} * field.scalar.size;
    });
}

std::string format_scalar(ir::Scalar type, std::uint64_t bits) {
    if (type.kind == ir::Scalar::Kind::Unsigned) return std::to_string(bits);
    if (type.kind == ir::Scalar::Kind::Signed) return std::to_string(signed_value(type, bits));
    const auto value = static_cast<double>(scalar_value(type, bits));
    if (std::isnan(value)) return "nan";
    if (type.size == 4) return fmt::format("{}", static_cast<float>(value));
    for (int digits = 1; type.size == 2 && value != std::trunc(value) && digits <= 5; ++digits)
        if (const double rounded = std::stod(fmt::format("{:.{}g}", value, digits)); to_half(rounded) == bits)
            return fmt::format("{}", rounded);
    return fmt::format("{}", value);
}

} // namespace ki::ops
