#include "report/page.hpp"

#include "page_frame.hpp"
#include "report/picture.hpp"

#include <nlohmann/json.hpp>

namespace ki::report {
namespace {

using Json = nlohmann::ordered_json;

/// Each source is in the page once. Paths do not tell them apart, since a host's programs all have the same.
class Sources {
public:
    std::size_t index_of(const Json& file) {
        const auto index = static_cast<std::size_t>(std::find(files.begin(), files.end(), file) - files.begin());
        if (index == files.size()) files.push_back(file);
        return index;
    }

    Json files = Json::array();
};

Json render(const Diagnostic& diagnostic, Sources& sources) {
    Json object = diagnostic.picture.empty() ? Json{{"files", Json::array()}} : Json::parse(diagnostic.picture);
    for (Json& file : object["files"]) file = sources.index_of(file);
    object.update(render_json(diagnostic));
    // Those of a picture are in the source as the host gave it, which the page shows.
    if (!object.contains("labels")) object["labels"] = render_labels(diagnostic);
    return object;
}

Json render(const Profile& profile, Sources& sources) {
    Json object = render_json(profile);
    object["files"] = Json::array();
    for (const auto& [source, lines] : profile.files)
        if (!lines.empty() && !source.path.empty())
            object["files"].push_back(sources.index_of({{"path", source.path}, {"text", source.text}}));
    if (!profile.has_lanes) object["note"] = why_no_lanes;
    return object;
}

} // namespace

std::string render_page(const Summary& summary, std::string_view work) {
    Sources sources;
    const auto render_all = [&](const auto& all) {
        Json list = Json::array();
        for (const auto& one : all) list.push_back(render(one, sources));
        return list;
    };
    Json data{{"work", work},
              {"error", summary.error},
              {"suppressed", summary.suppressed},
              {"omitted", summary.omitted},
              {"findings", render_all(summary.findings)},
              {"stops", render_all(summary.stops)},
              {"profiles", render_all(summary.profiles)}};
    data["files"] = std::move(sources.files);

    std::string page(page_start);
    // Without this character, nothing in the data can end its element or start a comment.
    for (const char byte : json_text(data))
        if (byte == '<') page += "\\u003c";
        else page += byte;
    return page.append(page_end);
}

} // namespace ki::report
