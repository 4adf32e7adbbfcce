#include "exec/ops/print.hpp"

#include <algorithm>
#include <bit>
#include <charconv>
#include <clocale>
#include <cstdio>
#include <optional>

namespace ki::ops {
namespace {

/// Field widths and precisions are cut to this.
constexpr int max_field = 4096;

struct Conversion {
    std::string flags;
    int width = 0;
    int precision = -1;
    unsigned bits = 32; ///< Of an integer.
    char letter = 0;
};

std::string_view take_while(std::string_view& text, std::string_view allowed) {
    const std::string_view taken = text.substr(0, text.find_first_not_of(allowed));
    text.remove_prefix(taken.size());
    return taken;
}

int take_number(std::string_view& text) {
    const std::string_view digits = take_while(text, "0123456789");
    int number = digits.empty() ? 0 : max_field;
    std::from_chars(digits.data(), digits.data() + digits.size(), number);
    return std::min(number, max_field);
}

/// `text` starts after the percent sign.
std::optional<Conversion> take_conversion(std::string_view& text) {
    Conversion conversion{.flags = std::string(take_while(text, "-+ #0"))};
    conversion.width = take_number(text);
    if (!take_while(text, ".").empty()) conversion.precision = take_number(text);
    // The argument itself says how many components it has.
    if (!take_while(text, "v").empty()) take_number(text);
    const std::string_view length = take_while(text, "hlzjt");
    if (length == "hh") conversion.bits = 8;
    else if (length == "h") conversion.bits = 16;
    else if (!length.empty() && length != "hl") conversion.bits = 64;
    if (text.empty() || std::string_view("diouxXfFeEgGaAcsp").find(text[0]) == std::string_view::npos)
        return std::nullopt;
    conversion.letter = text[0];
    text.remove_prefix(1);
    return conversion;
}

template <class T> std::string formatted(const Conversion& conversion, const std::string& ending, T value) {
    const std::string format = "%" + conversion.flags + "*.*" + ending;
    const auto write = [&](char* target, std::size_t size) {
        return std::snprintf(target, size, format.c_str(), conversion.width, conversion.precision, value);
    };
    // A host's locale may have a decimal comma.
    static const locale_t plain = newlocale(LC_ALL_MASK, "C", nullptr);
    const locale_t hosts = uselocale(plain);
    std::string text(static_cast<std::size_t>(std::max(write(nullptr, 0), 0)), '\0');
    write(text.data(), text.size() + 1);
    uselocale(hosts);
    return text;
}

std::string convert(const Conversion& conversion, PrintedValue value, const StringReader& read_string) {
    const std::string letter(1, conversion.letter);
    const unsigned spare = 64 - conversion.bits;
    switch (conversion.letter) {
    case 'd':
    case 'i': return formatted(conversion, "ll" + letter, static_cast<long long>(value.bits << spare) >> spare);
    case 'o':
    case 'u':
    case 'x':
    case 'X':
        return formatted(conversion, "ll" + letter, static_cast<unsigned long long>(value.bits << spare >> spare));
    case 'c': return formatted(conversion, letter, static_cast<int>(value.bits));
    case 's': return formatted(conversion, letter, read_string(value.bits).c_str());
    case 'p':
        return formatted({conversion.flags + "#", conversion.width}, "llx",
                         static_cast<unsigned long long>(value.bits));
    default:
        return formatted(conversion, letter,
                         value.type == ir::Type::F32 ? std::bit_cast<float>(static_cast<std::uint32_t>(value.bits))
                                                     : std::bit_cast<double>(value.bits));
    }
}

} // namespace

std::string format_print(const ir::Print& print, std::span<const PrintedValue> values,
                         const StringReader& read_string) {
    std::string text;
    auto components = print.components.begin();
    for (std::string_view rest = print.format; !rest.empty();) {
        const char character = rest[0];
        rest.remove_prefix(1);
        std::string_view after = rest;
        const auto conversion = character == '%' ? take_conversion(after) : std::nullopt;
        if (!conversion || components == print.components.end()) {
            text += character;
            if (character == '%' && rest.starts_with('%')) rest.remove_prefix(1);
            continue;
        }
        rest = after;
        for (unsigned i = 0; i < *components; ++i)
            text += (i == 0 ? "" : ",") + convert(*conversion, values[i], read_string);
        values = values.subspan(*components++);
    }
    return text;
}

} // namespace ki::ops
