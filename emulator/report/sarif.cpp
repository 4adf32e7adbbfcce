#include "report/sarif.hpp"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <filesystem>

namespace ki::report {
namespace {

namespace fs = std::filesystem;
using Json = nlohmann::ordered_json;

constexpr const char* base_id = "WORKING_FOLDER";

std::string percent_encoded(const std::string& path) {
    constexpr std::string_view plain = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-._~/";
    std::string text;
    for (const char byte : path)
        if (plain.find(byte) != plain.npos) text += byte;
        else text += fmt::format("%{:02X}", static_cast<unsigned char>(byte));
    return text;
}

/// Braces would be placeholders.
Json message(std::string_view text) {
    std::string escaped;
    for (const char byte : text) escaped.append(byte == '{' || byte == '}' ? 2 : 1, byte);
    return {{"text", escaped}};
}

/// Relative where it can be, since that is how a service finds the file in a repository.
Json artifact(const fs::path& path, const fs::path& folder) {
    const fs::path whole = (folder / path).lexically_normal();
    const fs::path relative = whole.lexically_relative(folder);
    if (folder.empty() && path.is_relative()) return {{"uri", percent_encoded(whole)}};
    if (relative.empty() || *relative.begin() == "..") return {{"uri", "file://" + percent_encoded(whole)}};
    return {{"uri", percent_encoded(relative)}, {"uriBaseId", base_id}};
}

Json location(const Label& label, const fs::path& folder) {
    Json physical{{"artifactLocation", artifact(label.file, folder)}};
    if (label.line != 0) physical["region"] = {{"startLine", label.line}};
    if (label.line != 0 && label.column != 0 && !label.source_line.empty()) {
        const Utf16Span span = utf16_span(label);
        physical["region"]["startColumn"] = span.begin + 1;
        physical["region"]["endColumn"] = span.end + 1;
        physical["contextRegion"] = {{"startLine", label.line}, {"snippet", {{"text", label.source_line}}}};
    }
    return {{"physicalLocation", std::move(physical)}, {"message", message(label.text)}};
}

Json result(const Diagnostic& finding, std::size_t rule, const fs::path& folder) {
    const auto help = std::ranges::find(finding.notes, "help", &Note::topic);
    Json object{{"ruleId", name(finding.kind)},
                {"ruleIndex", rule},
                {"level", "error"},
                {"message", message(finding.message + (help == finding.notes.end() ? "" : "\nhelp: " + help->text))},
                {"occurrenceCount", std::max<std::uint64_t>(finding.count, 1)}};
    for (std::size_t i = 0; i < finding.labels.size(); ++i) {
        Json place = location(finding.labels[i], folder);
        if (i > 0) place["id"] = i;
        object[i == 0 ? "locations" : "relatedLocations"].push_back(std::move(place));
    }
    for (const auto& [what, frames] :
         {std::pair("the host's call", &finding.host_stack), {"the buffer's creation", &finding.creation_stack}}) {
        if (frames->empty()) continue;
        Json& stack = object["stacks"].emplace_back(Json{{"message", message(what)}});
        for (const support::Frame& frame : *frames)
            stack["frames"].push_back(
                {{"location", location({.file = frame.file, .line = frame.line, .text = frame.function}, folder)}});
    }
    object["properties"] = {{"notes", render_json(finding)["notes"]}};
    if (!finding.variant.empty()) object["properties"]["variant"] = finding.variant;
    return object;
}

Json invocation(const Summary& summary, const fs::path& folder) {
    Json notifications = Json::array();
    const auto notify = [&](const char* level, std::string_view text) -> Json& {
        return notifications.emplace_back(Json{{"level", level}, {"message", message(text)}});
    };
    for (const Diagnostic& stop : summary.stops) {
        Json& notification = notify("error", stop.message);
        for (const Label& label : stop.labels) notification["locations"].push_back(location(label, folder));
    }
    if (!summary.error.empty() && std::ranges::count(summary.stops, summary.error, &Diagnostic::message) == 0)
        notify("error", summary.error);
    if (summary.omitted > 0)
        notify("warning", support::counted(summary.omitted, "finding") + " past --max-findings left out");
    return {{"executionSuccessful", summary.error.empty()}, {"toolExecutionNotifications", std::move(notifications)}};
}

} // namespace

std::string render_sarif(const Summary& summary, std::string_view tool_version, Json properties) {
    std::error_code if_removed;
    const fs::path folder = fs::current_path(if_removed);
    Json rules = Json::array();
    Json results = Json::array();
    for (const Diagnostic& finding : summary.findings) {
        std::string words(name(finding.kind));
        std::ranges::replace(words, '-', ' ');
        const Json rule{{"id", name(finding.kind)}, {"shortDescription", message(words)}};
        const auto index = static_cast<std::size_t>(std::find(rules.begin(), rules.end(), rule) - rules.begin());
        rules[index] = rule;
        results.push_back(result(finding, index, folder));
    }
    properties["suppressed"] = summary.suppressed;
    for (const Profile& profile : summary.profiles) properties["profile"].push_back(render_json(profile));

    Json run{{"tool", {{"driver", {{"name", "ki-emu"}, {"version", tool_version}, {"rules", std::move(rules)}}}}},
             {"invocations", Json::array({invocation(summary, folder)})},
             {"columnKind", "utf16CodeUnits"},
             {"newlineSequences", {"\r\n", "\n", "\r"}},
             {"results", std::move(results)},
             {"properties", std::move(properties)}};
    // An empty list would say that the analysis ran and found nothing.
    if (!summary.error.empty() && summary.findings.empty() && summary.stops.empty() && summary.launches == 0)
        run.erase("results");
    if (!folder.empty()) run["originalUriBaseIds"][base_id]["uri"] = "file://" + percent_encoded(folder / "");
    return json_text(
        {{"$schema", "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"},
         {"version", "2.1.0"},
         {"runs", Json::array({std::move(run)})}});
}

} // namespace ki::report
