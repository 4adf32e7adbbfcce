#include "support/text.hpp"

#include "support/error.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <charconv>
#include <cmath>

namespace ki::support {

std::string_view trim(std::string_view text) {
    constexpr const char* blanks = " \t\r\n";
    text.remove_prefix(std::min(text.find_first_not_of(blanks), text.size()));
    return text.substr(0, text.find_last_not_of(blanks) + 1);
}

std::vector<std::string_view> split(std::string_view text, char separator) {
    std::vector<std::string_view> parts;
    for (std::size_t end = 0; end != std::string_view::npos; text.remove_prefix(end + 1)) {
        end = text.find(separator);
        parts.push_back(trim(text.substr(0, end)));
    }
    return parts;
}

std::uint64_t parse_count(std::string_view text) {
    std::uint64_t count = 0;
    const auto [end, error] = std::from_chars(text.begin(), text.end(), count);
    if (end == text.end() && error == std::errc::result_out_of_range)
        throw BadInput(fmt::format("{} is too large", text));
    if (end != text.end() || error != std::errc{})
        throw BadInput(fmt::format("'{}' is not a whole number of 0 or more", text));
    return count;
}

std::uint64_t parse_between(std::string_view text, std::uint64_t low, std::uint64_t high) {
    const std::uint64_t count = parse_count(text);
    if (count < low || count > high) throw BadInput(fmt::format("it must be from {} to {}", low, high));
    return count;
}

double parse_amount(std::string_view text) {
    double value = 0;
    const auto [end, error] = std::from_chars(text.begin(), text.end(), value);
    if (end != text.end() || error != std::errc{}) throw BadInput(fmt::format("'{}' is not a number", text));
    if (!std::isfinite(value) || value < 0) throw BadInput("it must be a finite number of 0 or more");
    return value;
}

std::string counted(std::uint64_t count, std::string_view noun) {
    return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

std::vector<std::string_view> lines_of(std::string_view text) {
    std::vector<std::string_view> lines;
    for (;;) {
        const auto ends_line = [](char c) { return c == '\r' || c == '\n'; };
        const auto end = static_cast<std::size_t>(std::ranges::find_if(text, ends_line) - text.begin());
        lines.push_back(text.substr(0, end));
        if (end == text.size()) return lines;
        text.remove_prefix(end + (text.substr(end, 2) == "\r\n" ? 2 : 1));
    }
}

std::size_t position_among(std::string_view text, std::span<const std::string_view> names) {
    const auto found = std::ranges::find(names, text);
    if (found == names.end()) throw BadInput(fmt::format("it must be one of {}", fmt::join(names, ", ")));
    return static_cast<std::size_t>(found - names.begin());
}

} // namespace ki::support
