// Renders a diagnostic for a terminal.
#pragma once

#include "report/diagnostic.hpp"

namespace ki::report {

std::string render_text(const Diagnostic& diagnostic, bool colour);

} // namespace ki::report
