#include "report/json.hpp"

#include "report/text.hpp"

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
    Json object{{"kind", name(diagnostic.kind)},
                {"message", diagnostic.message},
                {"count", diagnostic.count},
                {"locations", std::move(locations)},
                {"notes", std::move(notes)}};
    if (!diagnostic.variant.empty()) object["variant"] = diagnostic.variant;
    for (const auto& [key, frames] :
         {std::pair("host_stack", &diagnostic.host_stack), {"creation_stack", &diagnostic.creation_stack}})
        for (const support::Frame& frame : *frames)
            object[key].push_back({{"file", frame.file}, {"line", frame.line}, {"function", frame.function}});
    return object;
}

Json render_json(const Profile& profile) {
    const auto by_space = [](const Work::Bytes& bytes) {
        Json object;
        for (std::size_t space = 0; space < bytes.size(); ++space)
            object[std::string(name(static_cast<ir::Space>(space)))] = bytes[space];
        return object;
    };
    const auto with_counts = [&](Json object, const Work& work) {
        object["instructions"] = work.instructions;
        if (profile.has_lanes && work.lanes != 0) object["active_lanes"] = work.active_share();
        object["barriers"] = work.barriers;
        object["read"] = by_space(work.read);
        object["written"] = by_space(work.written);
        return object;
    };
    Json lines = Json::array();
    for (const Profile::File& file : profile.files)
        for (const auto& [line, work] : file.lines)
            lines.push_back(with_counts({{"file", file.source.path}, {"line", line}}, work));
    return {{"kernel", profile.kernel},
            {"launches", profile.launches},
            {"total", with_counts(Json::object(), profile.total())},
            {"lines", std::move(lines)},
            {"no_native_code_for", profile.no_native_code_for}};
}

Json render_verdict(const Summary& summary) {
    const char* verdict = summary.findings.empty() ? "clean" : "findings";
    Json object{{"version", 1}, {"status", summary.error.empty() ? verdict : "error"}};
    if (!summary.error.empty()) object["error"] = summary.error;
    object["findings"] = Json::array();
    for (const Diagnostic& finding : summary.findings) object["findings"].push_back(render_json(finding));
    object["suppressed"] = summary.suppressed;
    object["omitted"] = summary.omitted;
    for (const Profile& profile : summary.profiles) object["profile"].push_back(render_json(profile));
    return object;
}

Json render_with_texts(const Summary& summary) {
    Json object = render_verdict(summary);
    for (std::size_t i = 0; i < summary.findings.size(); ++i)
        object["findings"][i]["text"] = render_text(summary.findings[i], false);
    object["stops"] = Json::array();
    for (const Diagnostic& stop : summary.stops) object["stops"].push_back(render_text(stop, false));
    return object;
}

Utf16Span utf16_span(const Label& label) {
    const auto units_in = [&](std::size_t bytes) {
        // The way through JSON replaces what is not UTF-8 just as in the text that the reader gets.
        const std::string valid = Json::parse(json_text(label.source_line.substr(0, bytes))).get<std::string>();
        std::size_t units = bytes - std::min(bytes, label.source_line.size());
        for (const char byte : valid)
            if (!continues_character(byte)) units += static_cast<unsigned char>(byte) >= 0xf0U ? 2 : 1;
        return units;
    };
    const std::size_t start = std::max(label.column, 1U) - 1;
    return {units_in(start), units_in(start + label.length)};
}

std::string json_text(const Json& value) { return value.dump(-1, ' ', false, Json::error_handler_t::replace); }

} // namespace ki::report
