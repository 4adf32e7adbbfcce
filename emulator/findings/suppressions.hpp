// Findings that the user has accepted, by rules and by comments in the source. docs/checks.md describes both.
#pragma once

#include "findings/diagnostic.hpp"
#include "findings/subject.hpp"

#include <filesystem>

namespace ki::findings {

/// Raise this if a rule changes its meaning, and keep reading the earlier versions.
inline constexpr unsigned suppressions_version = 1;

struct Suppression {
    std::string kind; ///< Or "*".
    std::string variant; ///< Empty for any, as are the next four.
    std::string kernel;
    std::string file;
    std::uint32_t line = 0;
    std::string object;
};

/// "KIND[:VARIANT] [kernel=NAME] [object=NAME] [at=FILE[:LINE]]". These throw BadInput.
Suppression parse_suppression(std::string_view rule);
std::vector<Suppression> parse_suppression_file(std::string_view text);

std::vector<Suppression> read_suppressions(const std::filesystem::path& path);

bool is_suppressed(const Diagnostic& diagnostic, const Subject& subject, std::span<const Suppression> rules);

} // namespace ki::findings
