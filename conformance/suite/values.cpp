// Nothing here uses the emulator's arithmetic, which is among the things under test.
#include "suite/values.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>
#include <stdexcept>

namespace ki::conformance {
namespace {

struct Format {
    int fraction_bits;
    int least_exponent;
};

Format format_of(Type type) {
    if (type == f16) return {10, -14};
    return type == f32 ? Format{23, -126} : Format{52, -1022};
}

/// Of a finite number that the type holds.
std::uint64_t bits_of(Type type, Real number) {
    if (type.kind != Type::Kind::Float)
        return number < 0 ? 0 - static_cast<std::uint64_t>(-number) : static_cast<std::uint64_t>(number);
    const auto [fraction_bits, least_exponent] = format_of(type);
    const auto exponent = static_cast<std::uint64_t>(std::ilogb(ulp_at(type, number)) + fraction_bits - least_exponent);
    return (std::uint64_t{std::signbit(number)} << ((8U * type.size) - 1)) + (exponent << fraction_bits) +
           static_cast<std::uint64_t>(std::fabs(number) / ulp_at(type, number));
}

Real number_of(Type type, std::uint64_t bits) {
    if (type.kind != Type::Kind::Float) return narrowed(type, static_cast<Real>(bits));
    const auto [fraction_bits, least_exponent] = format_of(type);
    const std::uint64_t sign = std::uint64_t{1} << ((8U * type.size) - 1);
    const std::uint64_t one = std::uint64_t{1} << fraction_bits;
    const auto exponent = static_cast<int>((bits & ~sign) / one);
    Real magnitude = std::ldexp(static_cast<Real>((bits % one) + (exponent == 0 ? 0 : one)),
                                std::max(exponent - 1, 0) + least_exponent - fraction_bits);
    if (exponent == 3 - (2 * least_exponent)) magnitude = bits % one == 0 ? INFINITY : NAN;
    return (bits & sign) != 0 ? -magnitude : magnitude;
}

} // namespace

std::string name_of(Type type) { return "iuf"[static_cast<std::size_t>(type.kind)] + std::to_string(8 * type.size); }

Real ulp_at(Type type, Real number) {
    const auto [fraction_bits, least_exponent] = format_of(type);
    return std::ldexp(Real{1},
                      std::max(number == 0 ? least_exponent : std::ilogb(number), least_exponent) - fraction_bits);
}

Real narrowed(Type type, Real number) {
    if (type.kind == Type::Kind::Float) return std::rint(number / ulp_at(type, number)) * ulp_at(type, number);
    const Real range = std::ldexp(Real{1}, 8 * type.size);
    const Real least = type.kind == Type::Kind::Signed ? -range / 2 : 0;
    const Real rest = std::fmod(std::trunc(number), range);
    if (rest < least) return rest + range;
    return rest >= least + range ? rest - range : rest;
}

Array::Array(Type type, std::size_t size, Real fill) : bytes(size * type.size, '\0'), m_type(type) {
    for (std::size_t i = 0; fill != 0 && i < size; ++i) set(i, fill);
}

Real Array::operator[](std::size_t index) const {
    if (index >= size()) throw std::out_of_range("a case reads past its buffer");
    std::uint64_t bits = 0;
    std::memcpy(&bits, &bytes[index * m_type.size], m_type.size);
    return number_of(m_type, bits);
}

void Array::set(std::size_t index, Real number) {
    const std::uint64_t bits = bits_of(m_type, narrowed(m_type, number));
    std::memcpy(&bytes.at(index * m_type.size), &bits, m_type.size);
}

bool Value::is_met_by(Type type, Real actual) const {
    return actual == narrowed(type, number) || (ulps > 0 && std::fabs(actual - number) <= ulps * ulp_at(type, number));
}

} // namespace ki::conformance
