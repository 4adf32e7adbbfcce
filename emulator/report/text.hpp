// Renders a diagnostic for a terminal.
#pragma once

#include "findings/diagnostic.hpp"
#include "report/names.hpp"

#include <cstdio>

namespace ki::report {

/// Whether a byte of UTF-8 is not its character's first.
bool continues_character(char byte);
/// Source as it is shown: tabs as spaces, and nothing that a terminal would obey.
std::string printable(std::string_view source);

/// On a terminal, unless NO_COLOR is set or it is a dumb one.
bool wants_colour(std::FILE* stream);

std::string render_text(const Diagnostic& diagnostic, bool colour);

} // namespace ki::report
