// Renders results as JSON.
#pragma once

#include "report/summary.hpp"

#include <nlohmann/json_fwd.hpp>

namespace ki::report {

/// An element of "findings".
nlohmann::ordered_json render_json(const Diagnostic& diagnostic);

/// An element of "profile".
nlohmann::ordered_json render_json(const Profile& profile);

/// The fields that start every result.
nlohmann::ordered_json render_verdict(const Summary& summary);

/// The same, with each finding's report as its "text", and those of the launches that did not finish as "stops".
nlohmann::ordered_json render_with_texts(const Summary& summary);

/// A label's stretch of its line in UTF-16 code units from 0, as JavaScript and SARIF count.
struct Utf16Span {
    std::size_t begin = 0;
    std::size_t end = 0;
};
Utf16Span utf16_span(const Label& label);

/// On one line. Bytes that are not UTF-8 are replaced.
std::string json_text(const nlohmann::ordered_json& value);

} // namespace ki::report
