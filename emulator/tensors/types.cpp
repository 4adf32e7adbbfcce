#include "tensors/types.hpp"

#include "support/error.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>
#include <sstream>

namespace ki::tensors {
namespace {

/// A binary floating-point format.
struct Format {
    explicit Format(Type type)
        : fraction_bits(row_of(type).digits - 1), bias((1 << (row_of(type).exponent_bits - 1)) - 1),
          sign(std::uint64_t{1} << (fraction_bits + row_of(type).exponent_bits)), has_infinity(type != Type::Fp8E4M3),
          overflow(has_infinity ? sign - (std::uint64_t{1} << fraction_bits) : sign - 1) {}

    /// Returns the exponent of a number's last place.
    int unit_exponent(Real magnitude) const {
        return std::max(magnitude == 0 ? 1 - bias : std::ilogb(magnitude), 1 - bias) - fraction_bits;
    }

    Real decode(std::uint64_t bits) const {
        const std::uint64_t magnitude = bits & (sign - 1);
        const int biased = std::max(static_cast<int>(magnitude >> fraction_bits), 1);
        Real value =
            std::ldexp(static_cast<Real>(magnitude - (static_cast<std::uint64_t>(biased - 1) << fraction_bits)),
                       biased - bias - fraction_bits);
        if (magnitude >= overflow) value = has_infinity && magnitude == overflow ? INFINITY : NAN;
        return (bits & sign) != 0 ? -value : value;
    }

    std::uint64_t encode(Real value) const {
        const std::uint64_t own_sign = std::signbit(value) ? sign : 0;
        const Real magnitude = std::fabs(value);
        if (std::isnan(value)) return own_sign | overflow | (std::uint64_t{1} << (fraction_bits - 1));
        if (magnitude >= std::ldexp(Real{1}, bias + 2)) return own_sign | overflow;
        const int unit = unit_exponent(magnitude);
        // A carry out of the fraction raises the exponent, as it should.
        const std::uint64_t bits = (static_cast<std::uint64_t>(unit + fraction_bits + bias - 1) << fraction_bits) +
                                   static_cast<std::uint64_t>(std::rint(std::ldexp(magnitude, -unit)));
        return own_sign | std::min(bits, overflow);
    }

    int fraction_bits;
    int bias;
    std::uint64_t sign;
    bool has_infinity;
    std::uint64_t overflow; ///< The bits of infinity, or of the NaN that stands in for it.
};

std::int64_t sign_extended(std::uint64_t bits, int digits) {
    return static_cast<std::int64_t>(bits << (64 - digits)) >> (64 - digits);
}

std::uint64_t low_bits(std::uint64_t bits, int digits) { return bits & (~std::uint64_t{0} >> (64 - digits)); }

} // namespace

Type type_named(std::string_view text) {
    std::string names;
    for (std::size_t i = 0; i < type_rows.size(); ++i) {
        if (type_rows.at(i).name == text) return static_cast<Type>(i + 1);
        names += fmt::format("{}{}", i == 0 ? "" : ", ", type_rows.at(i).name);
    }
    throw BadInput(fmt::format("'{}' is no type of element; use one of {}", text, names));
}

Type type_of(ir::Scalar scalar) {
    constexpr std::array prefixes{"int", "uint", "float"}; // In the order of ir::Scalar::Kind.
    return type_named(prefixes.at(static_cast<std::size_t>(scalar.kind)) + std::to_string(8 * scalar.size));
}

bool widens_to(Type narrow, Type wide) {
    const TypeRow& from = row_of(narrow);
    const TypeRow& to = row_of(wide);
    if (from.kind == Kind::Unsigned && to.kind == Kind::Signed) return to.digits > from.digits;
    return from.kind == to.kind && to.digits >= from.digits && to.exponent_bits >= from.exponent_bits;
}

Value load(Type type, const std::byte* bytes) {
    const TypeRow& row = row_of(type);
    if (row.kind == Kind::Complex)
        return {load(part_of(type), bytes).real(), load(part_of(type), bytes + (row.size / 2)).real()};
    std::uint64_t bits = 0;
    std::memcpy(&bits, bytes, row.size);
    if (type == Type::Float32) return std::bit_cast<float>(static_cast<std::uint32_t>(bits));
    if (type == Type::Float64) return std::bit_cast<double>(bits);
    if (row.kind == Kind::Float) return Format(type).decode(bits);
    if (row.kind == Kind::Signed) return static_cast<Real>(sign_extended(bits, row.digits));
    return static_cast<Real>(row.kind == Kind::Bool ? std::min<std::uint64_t>(bits, 1) : low_bits(bits, row.digits));
}

std::uint64_t wrapped(Real integer) {
    return integer < 0 ? static_cast<std::uint64_t>(static_cast<std::int64_t>(integer))
                       : static_cast<std::uint64_t>(integer);
}

void store_wrapped(Type type, std::byte* bytes, std::uint64_t bits) {
    const TypeRow& row = row_of(type);
    bits = row.kind == Kind::Signed ? static_cast<std::uint64_t>(sign_extended(bits, row.digits))
                                    : low_bits(bits, row.digits);
    std::memcpy(bytes, &bits, row.size);
}

void store(Type type, std::byte* bytes, Value value) {
    const TypeRow& row = row_of(type);
    if (row.kind == Kind::Complex) {
        store(part_of(type), bytes, value.real());
        store(part_of(type), bytes + (row.size / 2), value.imag());
    } else if (row.kind == Kind::Float) {
        const std::uint64_t bits = Format(type).encode(value.real());
        std::memcpy(bytes, &bits, row.size);
    } else if (row.kind == Kind::Bool) {
        store_wrapped(type, bytes, value != Value() ? 1 : 0);
    } else {
        const Real end = std::ldexp(Real{1}, row.digits - (row.kind == Kind::Signed ? 1 : 0));
        const Real whole = std::isnan(value.real()) ? 0 : std::trunc(value.real());
        store_wrapped(type, bytes, wrapped(std::clamp(whole, row.kind == Kind::Signed ? -end : 0, end - 1)));
    }
}

Value rounded(Type type, Value value) {
    std::array<std::byte, size_of(Type::Complex128)> bytes{};
    store(type, bytes.data(), value);
    return load(type, bytes.data());
}

Real ulp_at(Type type, Real value) {
    return std::isfinite(value) ? std::ldexp(Real{1}, Format(part_of(type)).unit_exponent(std::fabs(value))) : 0;
}

std::string text_of(Type type, Value value) {
    if (is_complex(type))
        return text_of(part_of(type), value.real()) + (std::signbit(value.imag()) ? "" : "+") +
               text_of(part_of(type), value.imag()) + "i";
    if (type == Type::Float64) return fmt::format("{}", static_cast<double>(value.real()));
    if (kind_of(type) == Kind::Float) return fmt::format("{}", static_cast<float>(value.real()));
    return fmt::format("{:.0f}", value.real());
}

Value parse_value(std::string_view text) {
    // Unlike strtold, this does not follow the locale of a host.
    std::istringstream stream{std::string(text)};
    stream.imbue(std::locale::classic());
    Real real = 0;
    Real imaginary = 0;
    stream >> real;
    if (stream && !stream.eof() && stream.peek() == 'i') std::swap(real, imaginary);
    else if (stream && !stream.eof() && (stream.peek() == '+' || stream.peek() == '-')) stream >> imaginary;
    std::string rest;
    const bool is_read = !stream.fail();
    std::getline(stream, rest);
    if (!is_read || (rest != "i" && (!rest.empty() || imaginary != 0)))
        throw BadInput(fmt::format("'{}' is no number such as 2, 0.5 or 1-2i", text));
    return {real, imaginary};
}

} // namespace ki::tensors
