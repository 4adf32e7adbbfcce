#include "findings/suppressions.hpp"

#include "support/files.hpp"
#include "support/rule_file.hpp"
#include "support/text.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <fnmatch.h>

#include <algorithm>
#include <charconv>

namespace ki::findings {
namespace {

constexpr std::string_view blanks = " \t";
constexpr std::string_view comment_mark = "ki-emu: ignore ";

/// Takes what comes before a blank or one of `ends`, and the blanks after it.
std::string_view take_word(std::string_view& text, const char* ends = "") {
    const std::string_view word = text.substr(0, text.find_first_of(std::string(blanks) + ends));
    text = support::trim(text.substr(word.size()));
    return word;
}

Suppression for_kind(std::string_view word) {
    const std::size_t colon = word.find(':');
    return {std::string(word.substr(0, colon)), std::string(colon == word.npos ? "" : word.substr(colon + 1))};
}

void set_place(Suppression& rule, std::string_view place) {
    const std::size_t colon = place.find_last_not_of("0123456789");
    const bool has_line = colon != place.npos && place[colon] == ':';
    rule.file = has_line ? place.substr(0, colon) : place;
    if (has_line) std::from_chars(place.data() + colon + 1, place.data() + place.size(), rule.line);
    if (rule.file.empty() || (has_line && rule.line == 0))
        throw BadInput("a place is FILE or FILE:LINE, with lines counted from 1");
}

bool fits(const std::string& pattern, const std::string& text) {
    return pattern == text || fnmatch(pattern.c_str(), text.c_str(), 0) == 0;
}

/// A pattern may leave out the first folders.
bool fits_path(const std::string& pattern, const std::string& path) {
    for (std::size_t slash = path.find('/'); slash != path.npos; slash = path.find('/', slash + 1))
        if (fits(pattern, path.substr(slash + 1))) return true;
    return fits(pattern, path);
}

bool has_kind(const Diagnostic& diagnostic, const Suppression& rule) {
    return (rule.kind == "*" || rule.kind == name(diagnostic.kind)) &&
           (rule.variant.empty() || rule.variant == diagnostic.variant);
}

bool ignores(std::string_view line, const Diagnostic& diagnostic) {
    const std::size_t mark = line.find(comment_mark, std::min(line.find("//"), line.find("/*")));
    if (mark == line.npos) return false;
    for (std::string_view rest = support::trim(line.substr(mark + comment_mark.size()));;
         rest = support::trim(rest.substr(1))) {
        if (has_kind(diagnostic, for_kind(take_word(rest, ",")))) return true;
        if (!rest.starts_with(',')) return false;
    }
}

/// A comment that stands alone is about the next line.
bool is_ignored_at(const Label& label, const Diagnostic& diagnostic, const Subject& subject) {
    if (ignores(label.source_line, diagnostic)) return true;
    const std::uint32_t file = subject.file_of(label);
    if (file == ir::none) return false;
    const std::string_view before = support::trim(subject.line(file, label.line - 1));
    return before.starts_with('/') && ignores(before, diagnostic);
}

} // namespace

Suppression parse_suppression(std::string_view text) {
    text = support::trim(text);
    Suppression rule = for_kind(take_word(text));
    const auto row = std::ranges::find(fault_kinds, rule.kind, &KindRow::name);
    if (rule.kind != "*" && row == fault_kinds.end()) {
        std::vector<std::string_view> names;
        for (const KindRow& kind : fault_kinds) names.push_back(kind.name);
        throw BadInput(
            fmt::format("'{}' is no kind of finding; use * or one of {}", rule.kind, fmt::join(names, ", ")));
    }
    if (!rule.variant.empty() && (rule.kind == "*" || std::ranges::count(row->variants, rule.variant) == 0))
        throw BadInput(fmt::format("{} has no variant '{}'", rule.kind, rule.variant));
    for (const auto& [key, name] :
         {std::pair<std::string, std::string*>("kernel", &rule.kernel), {"object", &rule.object}}) {
        if (!text.starts_with(key + "=")) continue;
        *name = take_word(text).substr(key.size() + 1);
        if (name->empty()) throw BadInput(fmt::format("the {}'s name is missing", key));
    }
    if (text.starts_with("at=") && text.find(" kernel=") == text.npos && text.find(" object=") == text.npos)
        set_place(rule, text.substr(3));
    else if (!text.empty())
        throw BadInput("a rule has the form KIND [kernel=NAME] [object=NAME] [at=FILE[:LINE]], in this order");
    return rule;
}

std::vector<Suppression> parse_suppression_file(std::string_view text) {
    std::vector<Suppression> rules;
    support::for_each_rule(text, suppressions_version,
                           [&](std::string_view line) { rules.push_back(parse_suppression(line)); });
    return rules;
}

std::vector<Suppression> read_suppressions(const std::filesystem::path& path) {
    const std::string text = support::read_text(path);
    return with_context("in '" + path.string() + "': ", [&] { return parse_suppression_file(text); });
}

bool is_suppressed(const Diagnostic& diagnostic, const Subject& subject, std::span<const Suppression> rules) {
    const auto applies = [&](const Suppression& rule) {
        const auto is_there = [&](const Label& label) {
            return (rule.line == 0 || rule.line == label.line) && fits_path(rule.file, label.file);
        };
        return has_kind(diagnostic, rule) &&
               (rule.kernel.empty() || fits(rule.kernel, subject.kernel.name) ||
                fits(rule.kernel, subject.kernel.symbol)) &&
               (rule.object.empty() || (!diagnostic.object.empty() && fits(rule.object, diagnostic.object))) &&
               (rule.file.empty() || std::ranges::any_of(diagnostic.labels, is_there));
    };
    return std::ranges::any_of(rules, applies) || std::ranges::any_of(diagnostic.labels, [&](const Label& label) {
               return is_ignored_at(label, diagnostic, subject);
           });
}

} // namespace ki::findings
