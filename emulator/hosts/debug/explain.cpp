#include "hosts/debug/explain.hpp"

#include "report/text.hpp"
#include "support/text.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <charconv>

namespace ki::debug {
namespace {

using State = Item::State;
using findings::Party;

constexpr std::size_t max_source_width = 200;
constexpr std::size_t max_partings = 4;
constexpr std::size_t max_distinct_values = 32;
constexpr std::size_t values_per_row = 8;
constexpr std::size_t short_value = 14;
constexpr std::size_t min_equal_run = 3;
constexpr std::size_t min_progression = 9;

using Texts = std::span<const std::string>;

// ---- Folding

std::size_t equal_run(Texts texts) {
    return std::ranges::find_if(texts, [&](const std::string& text) { return text != texts[0]; }) - texts.begin();
}

/// How many of the first texts are integers that change in equal steps.
std::size_t progression(Texts texts) {
    std::vector<std::uint64_t> numbers;
    for (const std::string& text : texts) {
        std::int64_t number = 0;
        const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
        if (error != std::errc() || end != text.data() + text.size()) break;
        if (numbers.size() > 1 && number - numbers.back() != numbers[1] - numbers[0]) break;
        numbers.push_back(number);
    }
    return numbers.size();
}

std::string progression_text(Texts texts) { return fmt::format("{}, {}, ..., {}", texts[0], texts[1], texts.back()); }

/// Within a sentence: "4", "0, 1, 2, 3", "4, 5, ..., 63" or "one of 0, 1".
std::string in_brief(Texts texts) {
    if (equal_run(texts) == texts.size()) return texts[0];
    if (texts.size() <= values_per_row) return fmt::format("{}", fmt::join(texts, ", "));
    if (progression(texts) == texts.size()) return progression_text(texts);
    std::vector<std::string> distinct;
    for (const std::string& text : texts)
        if (std::ranges::count(distinct, text) == 0) distinct.push_back(text);
    if (distinct.size() < texts.size()) return "one of " + in_brief(distinct);
    return fmt::format("{} and {} more", fmt::join(texts.first(values_per_row), ", "), texts.size() - values_per_row);
}

using Rows = std::vector<std::pair<std::string, std::string>>;

/// A row for each value, if they are few and it names every item.
std::optional<Rows> by_value(const report::DiagnosticBuilder& names, const Items& items, Texts texts) {
    std::vector<std::pair<std::string, Items>> holders;
    for (std::size_t i = 0; i < items.size(); ++i) {
        auto entry = std::ranges::find(holders, texts[i], [](const auto& any) { return any.first; });
        if (entry == holders.end()) entry = holders.insert(entry, {texts[i], {}});
        entry->second.push_back(items[i]);
        if (holders.size() > std::clamp<std::size_t>(items.size() / 2, 2, max_distinct_values)) return std::nullopt;
    }
    Rows rows;
    for (const auto& [text, own] : holders)
        if (rows.emplace_back(names.name(own), text).first.ends_with(" more")) return std::nullopt;
    return rows;
}

Rows in_order(const report::DiagnosticBuilder& names, const Items& items, Texts texts) {
    const auto starts_run = [](Texts rest) {
        return equal_run(rest) >= min_equal_run || progression(rest) >= min_progression;
    };
    Rows rows;
    for (std::size_t first = 0, count = 0; first < items.size(); first += count) {
        const Texts rest = texts.subspan(first);
        count = std::max(equal_run(rest), progression(rest));
        if (!starts_run(rest))
            for (count = 1; count < std::min(rest.size(), values_per_row) && rest[0].size() <= short_value &&
                            rest[count].size() <= short_value && !starts_run(rest.subspan(count));)
                ++count;
        const auto own = items.begin() + static_cast<std::ptrdiff_t>(first);
        rows.emplace_back(names.name({own, own + static_cast<std::ptrdiff_t>(count)}), in_brief(rest.first(count)));
    }
    return rows;
}

std::string folded(const report::DiagnosticBuilder& names, const Items& items, Texts texts,
                   std::string_view indent = "") {
    Rows rows = in_order(names, items, texts);
    // Which items share a value is worth a few more rows.
    if (auto shared = by_value(names, items, texts); shared && shared->size() <= (2 * rows.size()) + 2)
        rows = std::move(*shared);
    std::size_t width = 0;
    for (const auto& [name, text] : rows) width = std::max(width, name.size());
    std::string lines;
    for (const auto& [name, text] : rows) lines += fmt::format("{}{:<{}} {}\n", indent, name + ":", width + 1, text);
    return lines;
}

/// Throws if no item has a value.
std::vector<std::string> values_in(Session& session, const Items& items, const Expression& expression, unsigned base) {
    std::vector<std::string> texts;
    std::exception_ptr failure;
    bool has_value = false;
    for (const std::uint32_t item : items) {
        try {
            texts.push_back(session.evaluator_beside(item).show(expression, base));
            has_value = true;
        } catch (const NotReached&) {
            texts.emplace_back("<not reached>");
            has_value = true;
        } catch (const BadInput& error) {
            texts.push_back(fmt::format("<{}>", error.what()));
            failure = std::current_exception();
        }
    }
    if (!has_value && failure) std::rethrow_exception(failure);
    return texts;
}

// ---- Why

std::string text_at(const findings::Subject& subject, ir::SiteId site) {
    const findings::Label label = report::label_at(subject, site, "");
    return label.source_line.substr(std::min<std::size_t>(label.column - 1, label.source_line.size()), label.length);
}

/// The source of a comparison's two sides, if the text is just that.
std::optional<std::array<std::string, 2>> sides_of(std::string_view condition, const std::string& relation) {
    if (cut_at(condition, "&&").size() + cut_at(condition, "||").size() + cut_at(condition, "?").size() > 3)
        return std::nullopt;
    const std::vector<std::string_view> parts = cut_at(condition, relation);
    if (parts.size() != 2) return std::nullopt;
    return std::array{std::string(parts[0]), std::string(parts[1])};
}

std::string operands_text(Session& session, const Split& split, const Items& items) {
    if (split.compare == nullptr) return "";
    std::array<std::string, 2> values;
    for (std::size_t side = 0; side < 2; ++side) {
        std::vector<std::string> texts;
        for (const std::uint32_t item : items) {
            const Evaluator own = session.evaluator(item, 0);
            texts.push_back(own.text(own.of(split.compare->index, split.operands.at(item)[side])));
        }
        values[side] = in_brief(texts);
    }
    const std::string condition = text_at(session.subject(), split.branch->site);
    if (split.branch->kind == ir::Terminator::Kind::Case) return ": the value is " + values[0];
    const auto names = sides_of(condition, split.compare->relation);
    if (!names && split.compare->relation == "!=" && values[1] == "0") return ": the tested value is " + values[0];
    if (!names) return fmt::format(": left of {} is {}; right is {}", split.compare->relation, values[0], values[1]);
    std::vector<std::string> facts;
    for (std::size_t side = 0; side < 2; ++side)
        if (const std::string& name = (*names)[side]; name.empty() ||
                                                      std::isdigit(static_cast<unsigned char>(name[0])) == 0 ||
                                                      name.find(' ') != std::string::npos)
            facts.push_back(fmt::format("{} = {}", report::printable(name), values[side]));
    return fmt::format(": {}", fmt::join(facts, "; "));
}

std::string explain_split(Session& session, const Split& split) {
    const ir::Site& site = session.subject().kernel.sites[split.branch->site];
    const bool is_switch = split.branch->kind == ir::Terminator::Kind::Case;
    const std::string condition = report::shortened(text_at(session.subject(), split.branch->site), max_source_width);
    std::string text = fmt::format("At {}, '{}' parted {}:\n", session.place_text(site.file, site.line), condition,
                                   session.names().name(split.items));
    for (std::size_t way = 0; way < 2; ++way)
        text += fmt::format("  {} for {}{}\n",
                            is_switch ? std::array{"one case", "other cases"}[way] : std::array{"true", "false"}[way],
                            session.names().name(split.sides[way]), operands_text(session, split, split.sides[way]));
    return text;
}

/// For items that wait at one call in one iteration, but have passed different arguments.
std::string explain_arguments(Session& session) {
    const std::vector<Party> parties = session.stepper().parties();
    for (const Party& first : parties) {
        Items items;
        for (const Party& party : parties)
            if (first.barrier != nullptr && party.barrier == first.barrier && party.iterations == first.iterations)
                items.insert(items.end(), party.items.begin(), party.items.end());
        if (items.size() <= first.items.size() || first.site == ir::none) continue;
        std::ranges::sort(items);
        const ir::Site& site = session.subject().kernel.sites[first.site];
        std::string text = fmt::format("At {}, {} came the same way, but must also pass the same arguments:\n",
                                       session.place_text(site.file, site.line), session.names().name(items));
        const std::string call = text_at(session.subject(), first.site);
        const std::size_t open = call.find('(');
        if (open == std::string::npos || !call.ends_with(')')) return text;
        std::vector<std::string_view> arguments =
            cut_at(std::string_view(call).substr(open + 1, call.size() - open - 2), ",");
        // The first is the item's own contribution.
        if (first.barrier->collective != ir::Collective::None) arguments.erase(arguments.begin());
        for (const std::string_view argument : arguments) {
            std::vector<std::string> texts;
            try {
                const Expression expression = parse_expression(argument);
                for (const std::uint32_t item : items) texts.push_back(session.evaluator(item, 0).show(expression));
            } catch (const BadInput&) {
                continue;
            }
            if (equal_run(texts) < texts.size())
                text += fmt::format("  {} =\n{}", report::printable(argument),
                                    folded(session.names(), items, texts, "    "));
        }
        return text;
    }
    return "";
}

} // namespace

std::string source_line(const findings::Subject& subject, std::uint32_t file, std::uint32_t line) {
    const std::vector<std::string_view> lines = support::lines_of(subject.program.files[file].text);
    return fmt::format("{:<5} {}\n", line,
                       line - 1 < lines.size() ? report::shortened(lines[line - 1], max_source_width) : "");
}

std::string activity_of(const Session& session, const Party& party) {
    const bool is_one = party.items.size() == 1;
    const std::string where = report::whereabouts(session.subject().kernel, party, false);
    switch (party.state) {
    case State::Waiting:
        return fmt::format("wait{} at {}{}", is_one ? "s" : "",
                           party.barrier->name.empty() ? "the barrier" : party.barrier->name, where);
    case State::Returned: return "returned" + where;
    case State::Ended: return "ran to the end of the kernel";
    case State::Padding:
    case State::Masked: return is_one ? "is padding" : "are padding";
    case State::Running: break;
    }
    return (is_one ? "is running" : "are running") + where;
}

std::string explain_items(const Session& session) {
    std::vector<Party> parties;
    // Arguments and columns are not shown, so they must not set parties apart.
    for (const Party& party : session.stepper().parties()) {
        const auto same = std::ranges::find_if(parties, [&](Party other) {
            other.items = party.items;
            return other.barrier == party.barrier && activity_of(session, other) == activity_of(session, party);
        });
        if (same == parties.end()) parties.push_back(party);
        else
            std::ranges::inplace_merge(same->items,
                                       same->items.insert(same->items.end(), party.items.begin(), party.items.end()));
    }
    std::string text;
    for (const Party& party : parties)
        text += fmt::format("{} {} {}\n", std::ranges::binary_search(party.items, session.item()) ? '*' : ' ',
                            session.names().name(party.items), activity_of(session, party));
    return text;
}

std::string explain_values(Session& session, const Expression& expression, unsigned base) {
    Items items;
    for (std::uint32_t item = 0; item < session.stepper().group().items(); ++item)
        if (const State state = session.stepper().item(item).state; state != State::Padding && state != State::Masked)
            items.push_back(item);
    return folded(session.names(), items, values_in(session, items, expression, base));
}

std::string explain_parting(Session& session) {
    std::vector<const Split*> splits = session.partings();
    std::string text;
    if (splits.size() > max_partings) {
        std::erase_if(splits, [&](const Split* split) { return !split->operands.contains(session.item()); });
        const std::size_t hidden = splits.size() - std::min(splits.size(), max_partings);
        splits.erase(splits.begin(), splits.begin() + static_cast<std::ptrdiff_t>(hidden));
        text = fmt::format("Of many branches, these are the last that parted {} from others.\n",
                           session.names().name({session.item()}));
    }
    for (const Split* split : splits) text += explain_split(session, *split);
    text += explain_arguments(session);
    if (text.empty()) text = "No branch keeps items of this group apart.\n";
    return session.stepper().event().kind == Event::Kind::Branch ? text : text + "Now:\n" + explain_items(session);
}

} // namespace ki::debug
