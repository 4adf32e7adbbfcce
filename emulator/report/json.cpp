#include "report/json.hpp"

#include <nlohmann/json.hpp>

namespace ki::report {

using Json = nlohmann::ordered_json;

Json render_json(const Diagnostic& diagnostic) {

    Json locations = Json::array();
    for (const Label& label : diagnostic.labels)
        locations.push_back(
            {{"file", label.file}, {"line", label.line}, {"column", label.column}, {"label", label.text}});
    Json notes = Json::object();
    for (const Note& note : diagnostic.notes) notes[note.topic] = note.text;
    Json object{{"kind", diagnostic.kind},
                {"message", diagnostic.message},
                {"count", diagnostic.count},
                {"locations", std::move(locations)},
                {"notes", std::move(notes)}};
    if (!diagnostic.variant.empty()) object["variant"] = diagnostic.variant;
    return object;
}

Json render_verdict(Json findings, const std::string& error, std::uint64_t suppressed, std::uint64_t omitted) {
    const char* verdict = findings.empty() ? "clean" : "findings";
    Json object{{"version", 1}, {"status", error.empty() ? verdict : "error"}};
    if (!error.empty()) object["error"] = error;
    object["findings"] = std::move(findings);
    object["suppressed"] = suppressed;
    object["omitted"] = omitted;
    return object;
}

std::string json_text(const Json& value) { return value.dump(-1, ' ', false, Json::error_handler_t::replace); }

} // namespace ki::report
