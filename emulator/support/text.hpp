// Cuts text apart, and turns numbers into text and back. A text that cannot be read is BadInput.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace ki::support {

std::string_view trim(std::string_view text);
/// The parts are trimmed.
std::vector<std::string_view> split(std::string_view text, char separator);

/// LF, CRLF and a lone CR each end a line, as they do for Clang.
std::vector<std::string_view> lines_of(std::string_view text);

std::uint64_t parse_count(std::string_view text);
std::uint64_t parse_between(std::string_view text, std::uint64_t low, std::uint64_t high);
/// A finite number of 0 or more.
double parse_amount(std::string_view text);

/// "1 byte", "4 bytes"
std::string counted(std::uint64_t count, std::string_view noun);

std::size_t position_among(std::string_view text, std::span<const std::string_view> names);
template <class Enum> Enum parse_choice(std::string_view text, std::span<const std::string_view> names) {
    return static_cast<Enum>(position_among(text, names));
}

} // namespace ki::support
