#include "ops/scalars.hpp"

#include "ops/arithmetic.hpp"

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

} // namespace ki::ops
