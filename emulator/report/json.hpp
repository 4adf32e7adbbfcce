// Renders results as JSON.
#pragma once

#include "report/diagnostic.hpp"

#include <nlohmann/json_fwd.hpp>

namespace ki::report {

/// An element of "findings".
nlohmann::ordered_json render_json(const Diagnostic& diagnostic);

/// The fields that start every result. `error` is empty if there was none.
nlohmann::ordered_json render_verdict(nlohmann::ordered_json findings, const std::string& error,
                                      std::uint64_t suppressed, std::uint64_t omitted);

/// On one line. Bytes that are not UTF-8 are replaced.
std::string json_text(const nlohmann::ordered_json& value);

} // namespace ki::report
