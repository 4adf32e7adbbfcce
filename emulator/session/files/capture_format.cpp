#include "session/files/capture_format.hpp"

#include "support/error.hpp"
#include "support/text.hpp"

#include <fmt/format.h>

namespace ki::session {
namespace {

constexpr std::string_view heading = "// ki-emu capture: version ";

} // namespace

std::string with_captured_options(std::string source, std::span<const CapturedOption> options) {
    source += fmt::format("\n\n{}{}\n", heading, capture_version);
    for (const auto& [name, value] : options) {
        if (value.find_first_of("\r\n") != value.npos) throw Unsupported("the value of " + name + " has several lines");
        source += fmt::format("// {} {}\n", name, value);
    }
    return source;
}

std::optional<std::vector<CapturedOption>> captured_options(std::string_view source) {
    const std::size_t start = source.rfind(heading);
    if (start == source.npos) return std::nullopt;
    const std::vector<std::string_view> lines = support::lines_of(source.substr(start + heading.size()));
    if (const std::string_view version = lines.empty() ? "" : support::trim(lines[0]);
        version != std::to_string(capture_version))
        throw BadInput(
            fmt::format("the capture has version '{}', and this ki-emu reads version {}", version, capture_version));
    std::vector<CapturedOption> options;
    for (std::string_view line : lines) {
        line = support::trim(line);
        if (!line.starts_with("// -")) continue;
        const std::size_t blank = std::min(line.find(' ', 3), line.size());
        options.emplace_back(line.substr(3, blank - 3), support::trim(line.substr(blank)));
    }
    return options;
}

} // namespace ki::session
