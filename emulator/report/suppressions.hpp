// Findings that the user has accepted, by rules and by comments in the source. docs/checks.md describes both.
#pragma once

#include "report/wording.hpp"

namespace ki::report {

/// Raise this with any change to the file's syntax, and keep reading the earlier versions.
inline constexpr unsigned suppressions_version = 1;

struct Suppression {
    std::string kind; ///< Or "*".
    std::string variant; ///< Empty for any, as are the next three.
    std::string kernel;
    std::string file;
    std::uint32_t line = 0;
};

/// "KIND[:VARIANT] [kernel=NAME] [at=FILE[:LINE]]". These throw BadInput.
Suppression parse_suppression(std::string_view rule);
std::vector<Suppression> parse_suppression_file(std::string_view text);

bool is_suppressed(const Diagnostic& diagnostic, const Subject& subject, std::span<const Suppression> rules);

} // namespace ki::report
