// The form of the files in which users list things: a line "version N", then a rule per line. # starts a comment.
#pragma once

#include "support/error.hpp"
#include "support/text.hpp"

#include <functional>
#include <utility>

namespace ki::support {

/// Throws BadInput, and adds the line's number to what `take` throws.
inline void for_each_rule(std::string_view text, unsigned version, const std::function<void(std::string_view)>& take) {
    constexpr std::string_view keyword = "version ";
    const std::string heading = std::string(keyword) + std::to_string(version);
    if (text.find('\0') != text.npos) throw BadInput("it is not UTF-8 text");
    bool has_version = false;
    std::size_t number = 0;
    for (std::string_view line : lines_of(text)) {
        ++number;
        line = trim(line.substr(0, std::min(line.find(" #"), line.find("\t#"))));
        if (line.empty() || line.starts_with('#')) continue;
        if (std::exchange(has_version, true))
            with_context("line " + std::to_string(number) + ": ", [&] { take(line); });
        else if (!line.starts_with(keyword)) throw BadInput("it must start with the line '" + heading + "'");
        else if (line = trim(line.substr(keyword.size())); line != std::to_string(version))
            throw BadInput("it has version '" + std::string(line) + "', and this ki-emu reads " + heading);
    }
}

} // namespace ki::support
