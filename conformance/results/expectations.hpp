// A back end's known failures: a line "version 1", then a pattern per line. # starts a comment.
#pragma once

#include "results/results.hpp"

namespace ki::conformance {

/// Raise this with any change to the file's syntax, and keep reading the earlier versions.
inline constexpr unsigned expectations_version = 1;

/// Throws BadInput.
std::vector<std::string> parse_expectations(std::string_view text);
/// A case that passes all the same gets a remark, since a fault may show only in some runs.
void apply_expectations(Report& report, std::span<const std::string> patterns);
std::string render_expectations(const Report& report);

} // namespace ki::conformance
