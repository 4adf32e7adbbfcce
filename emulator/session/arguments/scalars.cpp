#include "session/arguments/scalars.hpp"

#include "support/error.hpp"

#include <fmt/format.h>

#include <charconv>
#include <cmath>

namespace ki::session {
namespace {

using Kind = ir::Scalar::Kind;
using ops::float_bits;

unsigned spare_bits(ir::Scalar type) { return 64 - (8U * type.size); }

[[noreturn]] void reject(ir::Scalar type, std::string_view text, std::errc error) {
    if (error == std::errc::result_out_of_range)
        throw BadInput(fmt::format("'{}' does not fit the type {}", text, name(type)));
    throw BadInput(fmt::format("'{}' is not {} of the type {}", text,
                               type.kind == Kind::Float ? "a number" : "a whole number", name(type)));
}

template <class T, class... Form> std::errc read_all(std::string_view text, T& value, Form... form) {
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value, form...);
    return end == text.data() + text.size() && !text.starts_with('-') ? error : std::errc::invalid_argument;
}

} // namespace

std::uint64_t parse_scalar(ir::Scalar type, std::string_view text) {
    std::string_view digits = text;
    const bool is_negative = digits.starts_with('-');
    if (is_negative || digits.starts_with('+')) digits.remove_prefix(1);
    const bool is_hex = digits.starts_with("0x") || digits.starts_with("0X");
    if (is_hex) digits.remove_prefix(2);

    if (type.kind == Kind::Float) {
        if (!is_hex && digits.ends_with('f') && !digits.ends_with("inf")) digits.remove_suffix(1);
        double value = 0;
        if (const std::errc error =
                read_all(digits, value, is_hex ? std::chars_format::hex : std::chars_format::general);
            error != std::errc{})
            reject(type, text, error);
        const std::uint64_t bits = float_bits(type, is_negative ? -value : value);
        if (std::isfinite(value) && !std::isfinite(ops::scalar_value(type, bits)))
            reject(type, text, std::errc::result_out_of_range);
        return bits;
    }
    std::uint64_t magnitude = 0;
    if (const std::errc error = read_all(digits, magnitude, is_hex ? 16 : 10); error != std::errc{})
        reject(type, text, error);
    // A hexadecimal number may spell out the bits of a negative one.
    const std::uint64_t all_ones = ~std::uint64_t{0} >> spare_bits(type);
    const std::uint64_t highest = type.kind == Kind::Signed && !is_hex && !type.is_signless ? all_ones / 2 : all_ones;
    const std::uint64_t lowest = type.kind == Kind::Signed ? (all_ones / 2) + 1 : 0;
    if (magnitude > (is_negative ? lowest : highest)) reject(type, text, std::errc::result_out_of_range);
    return (is_negative ? 0 - magnitude : magnitude) & all_ones;
}

std::uint64_t scalar_from_count(ir::Scalar type, std::uint64_t count) {
    return type.kind == Kind::Float ? float_bits(type, static_cast<double>(count)) : count;
}

std::uint64_t scalar_from_noise(ir::Scalar type, std::uint64_t noise) {
    if (type.kind != Kind::Float) return noise;
    const unsigned precision = type.size == 2 ? 11 : (type.size == 4 ? 24 : 53);
    return float_bits(type, static_cast<double>(noise >> (64 - precision)) /
                                static_cast<double>(std::uint64_t{1} << precision));
}

} // namespace ki::session
