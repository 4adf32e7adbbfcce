#include "report/phrases.hpp"

#include "report/cuda_words.hpp"
#include "report/text.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <tuple>

namespace ki::report {
namespace {

constexpr std::size_t max_runs = 6;

std::string span_text(std::uint64_t first, std::uint64_t last) {
    return first == last ? std::to_string(first) : fmt::format("{}-{}", first, last);
}

std::string list_text(const Items& items) {
    const auto is_irregular = [&](std::uint32_t a, std::uint32_t b) { return b - a != items[1] - items[0]; };
    if (items.size() > 4 && items[1] - items[0] > 1 && std::ranges::adjacent_find(items, is_irregular) == items.end())
        return fmt::format("{}, {}, ..., {}", items[0], items[1], items.back());
    std::vector<std::string> runs;
    for (std::size_t first = 0, last = 0; first < items.size(); first = ++last) {
        if (runs.size() == max_runs) return fmt::format("{} and {} more", fmt::join(runs, ", "), items.size() - first);
        while (last + 1 < items.size() && items[last + 1] == items[last] + 1) ++last;
        runs.push_back(span_text(items[first], items[last]));
    }
    return fmt::format("{}", fmt::join(runs, ", "));
}

/// Items of a group with several dimensions, as few boxes.
std::string boxes_text(const Items& items, const ir::Index& size) {
    struct Box {
        ir::Index low;
        ir::Index high;
    };
    std::vector<Box> boxes;
    for (const std::uint32_t item : items) boxes.push_back({ir::unravel(item, size), ir::unravel(item, size)});
    for (unsigned along = 0; along < 3; ++along) {
        std::vector<Box> joined;
        for (const Box& box : boxes) {
            const auto before = std::ranges::find_if(joined, [&](Box other) {
                const bool touches = other.high[along] + 1 == box.low[along];
                other.low[along] = box.low[along];
                other.high[along] = box.high[along];
                return touches && other.low == box.low && other.high == box.high;
            });
            if (before == joined.end()) joined.push_back(box);
            else before->high[along] = box.high[along];
        }
        boxes = std::move(joined);
    }
    std::vector<std::string> texts;
    std::size_t unnamed = items.size();
    for (const Box& box : boxes) {
        if (texts.size() == max_runs) return fmt::format("{} and {} more", fmt::join(texts, ", "), unnamed);
        std::vector<std::string> sides;
        for (unsigned d = 0; d < (size[2] > 1 ? 3U : 2U); ++d) sides.push_back(span_text(box.low[d], box.high[d]));
        texts.push_back(fmt::format("({})", fmt::join(sides, ",")));
        unnamed -=
            ir::volume({box.high[0] - box.low[0] + 1, box.high[1] - box.low[1] + 1, box.high[2] - box.low[2] + 1});
    }
    return fmt::format("{}", fmt::join(texts, ", "));
}

} // namespace

Label label_at(const Subject& subject, ir::SiteId site, std::string text) {
    const ir::Site& place = subject.kernel.sites[site];
    const ir::SourceFile& file = subject.program.files[place.file];
    return {file.path, place.line, place.column, place.length, std::string(subject.line_at(site)), std::move(text)};
}

std::string shortened(std::string_view text, std::size_t limit) {
    std::size_t end = std::min(limit, text.size());
    while (end < text.size() && continues_character(text[end])) ++end;
    return printable(text.substr(0, end)) + (end < text.size() ? "..." : "");
}

std::string coordinates(const ir::Index& index) { return fmt::format("({})", fmt::join(index, ",")); }

std::string object_name(const ir::Object& object) {
    if (object.is_host) return "the host's memory";
    if (object.is_image) return fmt::format("image '{}'", object.name);
    const bool is_buffer = object.parameter != ir::none;
    return fmt::format("{} {} '{}'", name(object.space), is_buffer ? "buffer" : "variable", object.name);
}

std::string element_name(const ir::Object& object, std::uint64_t offset) {
    if (object.is_host) return fmt::format("address {:#x} of {}", ir::null_page + offset, object_name(object));
    if (object.is_image) return fmt::format("byte {} of {}", offset, object_name(object));
    const std::uint64_t within = offset % object.element_size;
    const bool is_array = object.parameter != ir::none || object.size > object.element_size;
    return (within == 0 ? "" : fmt::format("byte {} of ", within)) +
           (is_array ? fmt::format("index {} of ", offset / object.element_size) : "") + object_name(object);
}

DiagnosticBuilder::DiagnosticBuilder(const Subject& subject, std::uint64_t group, Kind kind, std::uint64_t count)
    : m_subject(subject), m_group(subject.range, ir::unravel(group, subject.range.groups())),
      m_diagnostic{.kind = kind, .count = count} {}

std::string DiagnosticBuilder::name(const Items& items) const {
    const bool is_line = m_group.items() == m_group.size[0];
    return (items.size() == 1 ? "item " : "items ") + (is_line ? list_text(items) : boxes_text(items, m_group.size));
}

std::string DiagnosticBuilder::name(const Items& items, std::string_view verb) const {
    const std::string_view singular = verb.ends_with("ch") || verb.ends_with('s') ? "es" : "s";
    return fmt::format("{} {}{}", name(items), verb, items.size() == 1 ? singular : "");
}

std::string DiagnosticBuilder::full_name(std::uint32_t item) const {
    const ir::Index local = ir::unravel(item, m_group.size);
    if (language().has_threads)
        return fmt::format("threadIdx {} in {} of kernel {}", coordinates(local), group_name(), kernel().name);
    const ir::Index global{m_group.first[0] + local[0], m_group.first[1] + local[1], m_group.first[2] + local[2]};
    return fmt::format("global id {}, local id {} in {} of kernel {}", coordinates(global), coordinates(local),
                       group_name(), kernel().name);
}

void DiagnosticBuilder::label(ir::SiteId site, const std::string& text) {
    if (site == ir::none) return;
    if (m_first_site == ir::none) m_first_site = site;
    Label label = label_at(m_subject, site, text);
    const auto place = [](const Label& any) { return std::tie(any.file, any.line, any.column, any.length); };
    const auto same = std::ranges::find(m_diagnostic.labels, place(label), place);
    if (same == m_diagnostic.labels.end()) m_diagnostic.labels.push_back(std::move(label));
    else if (same->text.find(text) == std::string::npos) same->text += "; " + text;
}

void DiagnosticBuilder::label_calls(ir::SiteId id, const Items& items) {
    for (; id != ir::none; id = kernel().sites[id].caller)
        label(kernel().sites[id].caller, fmt::format("{} called {} here", name(items), kernel().sites[id].function));
}

void DiagnosticBuilder::note(std::string topic, std::string text) {
    m_diagnostic.notes.push_back({std::move(topic), std::move(text)});
}

bool DiagnosticBuilder::is_listed(ir::SiteId site) const {
    return site != ir::none && m_subject.program.files[kernel().sites[site].file].is_listing;
}

/// One instruction says little by itself, so those around it are shown, before the help.
void DiagnosticBuilder::add_listing() {
    constexpr std::uint32_t before = 5;
    constexpr std::uint32_t after = 2;
    constexpr std::size_t max_width = 120;
    const ir::Site& site = kernel().sites[m_first_site];
    const std::vector<std::string_view> lines = support::lines_of(m_subject.program.files[site.file].text);
    const auto last = std::min<std::size_t>(site.line + after, lines.size());
    std::string text = "in " + site.function;
    for (std::uint32_t line = std::max(site.line, before + 1) - before; line <= last; ++line)
        text += fmt::format("\n{} {:>{}}  {}", line == site.line ? '>' : ' ', line, std::to_string(last).size(),
                            shortened(lines[line - 1], max_width));
    std::vector<Note>& notes = m_diagnostic.notes;
    notes.insert(std::ranges::find(notes, "help", &Note::topic), {"listing", text});
}

Diagnostic DiagnosticBuilder::finish(std::string message) {
    if (is_listed(m_first_site)) add_listing();
    m_diagnostic.message = std::move(message);
    if (language().has_threads) put_in_words_of(m_subject.language, m_diagnostic);
    return std::move(m_diagnostic);
}

} // namespace ki::report
