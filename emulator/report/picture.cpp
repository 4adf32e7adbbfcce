#include "report/picture.hpp"

#include "findings/history.hpp"
#include "report/phrases.hpp"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <bit>

namespace ki::report {
namespace {

using Json = nlohmann::ordered_json;

constexpr std::uint64_t max_map_side = 64;
constexpr std::size_t max_source_width = 120;

std::uint64_t divide_up(std::uint64_t count, std::uint64_t size) { return ((count - 1) / size) + 1; }

/// Groups lie as in the launch, with the layers of a third dimension below each other; a single row is wrapped. A cell
/// of the map is a tile of groups.
class GroupMap {
public:
    explicit GroupMap(const ir::Range& range) : m_groups(range.groups()), m_count(ir::volume(m_groups)) {
        if (std::ranges::count(m_groups, 1) >= 2) {
            m_tile_width = std::bit_ceil(divide_up(m_count, max_map_side * max_map_side));
            const std::uint64_t cells = divide_up(m_count, m_tile_width);
            m_width = m_tile_width * std::min(cells, cells > 512 ? max_map_side : (cells > 64 ? 32 : 16));
        } else {
            m_width = m_groups[0] > 1 ? m_groups[0] : m_groups[1];
            m_tile_width = divide_up(m_width, max_map_side);
            m_tile_height = divide_up(m_count / m_width, max_map_side);
        }
    }

    std::uint64_t cell_of(std::uint64_t group) const {
        return (group / m_width / m_tile_height * divide_up(m_width, m_tile_width)) + (group % m_width / m_tile_width);
    }

    Json render(const Spread& spread) const {
        std::vector<std::uint64_t> affected(cell_of(m_count - 1) + 1);
        for (const auto& [position, word] : spread.groups)
            for (std::uint64_t rest = word; rest != 0; rest &= rest - 1)
                ++affected[cell_of((position * Spread::word_bits) + static_cast<unsigned>(std::countr_zero(rest)))];
        return {
            {"groups", m_groups}, {"width", m_width}, {"tile", {m_tile_width, m_tile_height}}, {"affected", affected}};
    }

private:
    ir::Index m_groups;
    std::uint64_t m_count;
    std::uint64_t m_width = 1;
    std::uint64_t m_tile_width = 1;
    std::uint64_t m_tile_height = 1;
};

/// Pairs of a first item and a count.
Json runs_of(const Items& items) {
    std::vector<std::array<std::uint32_t, 2>> runs;
    for (const std::uint32_t item : items)
        if (!runs.empty() && runs.back()[0] + runs.back()[1] == item) ++runs.back()[1];
        else runs.push_back({item, 1});
    return runs;
}

/// Draws one group's timeline.
class Painter {
public:
    Painter(const Subject& subject, std::uint64_t group, const Diagnostic& diagnostic, const Meetings& meetings)
        : m_subject(subject), m_draft(subject, group), m_group(group) {
        m_json = {{"name", m_draft.group_name()},        {"cell", GroupMap(subject.range).cell_of(group)},
                  {"size", m_draft.group().size},        {"message", diagnostic.message},
                  {"labels", render_labels(diagnostic)}, {"meetings", meetings.count}};
        for (const char* list : {"barriers", "partings", "parties", "sides", "faults"}) m_json[list] = Json::array();
        for (const auto& [number, barrier] : meetings.shown)
            add("barriers", barrier->name.empty() ? "barrier" : barrier->name, barrier->site, {})["number"] = number;
    }

    void add_parties(const std::vector<Party>& parties) {
        constexpr std::array states{"waiting", "left", "left", "running", "left", "left"};
        for (const Party& party : parties)
            add("parties", activity_among(m_draft, parties, party), party.site, party.items)["state"] =
                states.at(static_cast<std::size_t>(party.state));
    }

    void add_finding(const Timeline& timeline) {
        const Finding::Detail& detail = timeline.finding.detail;
        if (const auto* divergence = std::get_if<Divergence>(&detail)) add_divergence(*divergence);
        else if (const auto* deadlock = std::get_if<Deadlock>(&detail)) add_parties(deadlock->parties);
        else if (const auto* race = std::get_if<Race>(&detail)) add_race(*race, timeline);
        else add_faults(timeline);
    }

    Json finish() { return std::move(m_json); }

private:
    Json& add(const char* list, const std::string& text, ir::SiteId site, const Items& items) {
        Json row{{"text", text}, {"items", runs_of(items)}};
        if (site != ir::none) {
            const Label label = label_at(m_subject, site, "");
            row["file"] = label.file;
            row["source"] = shortened(label.source_line, max_source_width);
            for (; site != ir::none; site = m_subject.kernel.sites[site].caller)
                row["lines"].push_back(m_subject.kernel.sites[site].line);
        }
        return m_json[list].emplace_back(std::move(row));
    }

    void add_divergence(const Divergence& divergence) {
        add_parties(divergence.parties);
        for (const Parting& parting : divergence.partings)
            add("partings",
                fmt::format("{} for {}", parting.is_switch ? "another case" : fmt::to_string(parting.outcome),
                            m_draft.name(parting.items)),
                parting.site, parting.items);
    }

    void add_race(const Race& race, const Timeline& timeline) {
        for (std::size_t i = 0; i < race.sides.size(); ++i) {
            const Race::Side& side = race.sides[i];
            Json& row = add("sides", activity(m_draft, side, race.sides[0].group != race.sides[1].group), side.site,
                            side.agent == Agent::Copy ? Items{} : Items{side.item});
            row["writes"] = side.is_write;
            if (side.group == m_group) row["moment"] = {timeline.sides[i].earliest, timeline.sides[i].latest};
            else row["group"] = m_draft.about(side.group).group_name();
        }
    }

    void add_faults(const Timeline& timeline) {
        const ir::SiteId site = std::visit(
            [](const auto& detail) {
                if constexpr (requires { detail.site; }) return detail.site;
                else return ir::none;
            },
            timeline.finding.detail);
        for (const auto& [moment, set] : timeline.faults) {
            Items items;
            for (std::uint32_t item = 0; item < set.size(); ++item)
                if (set[item]) items.push_back(item);
            add("faults", "the fault in " + m_draft.name(items), site, items)["moment"] = {moment, moment};
        }
    }

    const Subject& m_subject;
    DiagnosticBuilder m_draft;
    std::uint64_t m_group;
    Json m_json;
};

Json sources_of(const Subject& subject, const std::vector<Label>& labels) {
    Json files = Json::array();
    for (const ir::SourceFile& file : subject.program.files)
        if (std::ranges::count(labels, file.path, &Label::file) != 0)
            files.push_back({{"path", file.path}, {"text", file.text}});
    return files;
}

} // namespace

Json render_labels(const Diagnostic& diagnostic) {
    Json labels = Json::array();
    for (const Label& label : diagnostic.labels) {
        const Utf16Span span = utf16_span(label);
        labels.push_back({{"file", label.file},
                          {"line", label.line},
                          {"begin", span.begin},
                          {"end", span.end},
                          {"text", label.text}});
    }
    return labels;
}

void keep_labels_in_picture(Diagnostic& diagnostic) {
    if (diagnostic.picture.empty()) return;
    Json picture = Json::parse(diagnostic.picture);
    picture["labels"] = render_labels(diagnostic);
    diagnostic.picture = json_text(picture);
}

std::string picture_of(const Subject& subject, const Diagnostic& diagnostic) {
    return json_text({{"files", sources_of(subject, diagnostic.labels)}});
}

std::string picture_of(const Subject& subject, const Finding& finding) {
    if (!finding.spread) return {};
    Json timelines = Json::array();
    std::vector<Label> labels = describe(subject, finding).labels;
    for (const auto& [part, timeline] : finding.spread->timelines) {
        // The first is the group that the finding is about, which may have learned more since.
        const Finding& shown = timeline.finding.group == finding.group ? finding : timeline.finding;
        const Diagnostic diagnostic = describe(subject, shown);
        labels.insert(labels.end(), diagnostic.labels.begin(), diagnostic.labels.end());
        Painter painter(subject, shown.group, diagnostic, timeline.meetings);
        painter.add_finding(timeline);
        timelines.push_back(painter.finish());
    }
    return json_text({{"files", sources_of(subject, labels)},
                      {"map", GroupMap(subject.range).render(*finding.spread)},
                      {"timelines", std::move(timelines)}});
}

std::string picture_of(const Subject& subject, const Diagnostic& diagnostic, const Interruption& interruption) {
    Painter painter(subject, interruption.group, diagnostic, interruption.meetings);
    painter.add_parties(interruption.parties);
    return json_text(
        {{"files", sources_of(subject, diagnostic.labels)}, {"timelines", Json::array({painter.finish()})}});
}

} // namespace ki::report
