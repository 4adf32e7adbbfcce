// Renders a diagnostic for a terminal.
#pragma once

#include "report/diagnostic.hpp"

#include <cstdio>

namespace ki::report {

/// On a terminal, unless NO_COLOR is set or it is a dumb one.
bool wants_colour(std::FILE* stream);

std::string render_text(const Diagnostic& diagnostic, bool colour);

} // namespace ki::report
