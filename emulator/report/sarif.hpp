// Renders results as SARIF 2.1.0, for code scanning.
#pragma once

#include "report/json.hpp"

namespace ki::report {

/// The log, on one line. `properties` are further facts of the run, for which SARIF has no place.
std::string render_sarif(const Summary& summary, std::string_view tool_version, nlohmann::ordered_json properties);

} // namespace ki::report
