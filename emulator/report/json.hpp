// Renders a diagnostic as an element of "findings".
#pragma once

#include "report/diagnostic.hpp"

#include <nlohmann/json_fwd.hpp>

namespace ki::report {

nlohmann::ordered_json render_json(const Diagnostic& diagnostic);

} // namespace ki::report
