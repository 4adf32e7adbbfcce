#include "report/json.hpp"

#include <nlohmann/json.hpp>

namespace ki::report {

nlohmann::ordered_json render_json(const Diagnostic& diagnostic) {
    using Json = nlohmann::ordered_json;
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

} // namespace ki::report
