// The values of options, for the command line and the driver alike. Mistakes are BadInput.
#pragma once

#include "check/selection.hpp"

#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

namespace ki::runtime {

std::string_view trim(std::string_view text);
/// The parts are trimmed.
std::vector<std::string_view> split(std::string_view text, char separator);

/// For counts and sizes.
std::uint64_t parse_count(std::string_view text);
std::uint64_t parse_between(std::string_view text, std::uint64_t low, std::uint64_t high);
/// A finite number of 0 or more.
double parse_amount(std::string_view text);
check::Selection parse_checks(std::string_view text);

std::size_t position_among(std::string_view text, std::span<const std::string_view> names);
template <class Enum> Enum parse_choice(std::string_view text, std::span<const std::string_view> names) {
    return static_cast<Enum>(position_among(text, names));
}

} // namespace ki::runtime
