#include "hosts/debug/console.hpp"

#include "hosts/debug/explain.hpp"
#include "report/text.hpp"
#include "support/text.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

namespace ki::debug {
namespace {

using Motion = Session::Motion;
using Words = const std::string&;

constexpr std::uint32_t listed_lines = 10;

std::uint64_t count_in(const std::string& argument) { return argument.empty() ? 1 : support::parse_count(argument); }

/// Of "13", "5,1" or "(5,1)".
std::uint64_t linear_id(std::string_view text, const ir::Index& size) {
    if (text.starts_with('(') && text.ends_with(')')) text = text.substr(1, text.size() - 2);
    const std::vector<std::string_view> parts = support::split(text, ',');
    if (parts.size() == 1) return support::parse_count(parts[0]);
    if (parts.size() > 3) throw BadInput("an id has at most 3 dimensions");
    std::uint64_t linear = 0;
    for (std::size_t d = parts.size(); d-- > 0;)
        linear = (linear * size[d]) + support::parse_between(parts[d], 0, size[d] - 1);
    return linear;
}

std::string variable_text(const Evaluator& evaluator, std::uint32_t id) {
    try {
        return evaluator.text(evaluator.variable(id));
    } catch (const Unset&) {
        return std::string(unset_text);
    } catch (const BadInput& error) {
        return fmt::format("<{}>", error.what());
    }
}

} // namespace

struct Console::Row {
    enum Trait : std::uint8_t { plain, repeats };
    std::string_view name;
    std::string_view alias;
    std::string_view arguments; ///< Those in brackets may be left out.
    Trait trait;
    std::string_view help;
    void (*execute)(Console&, Words);
};

std::span<const Console::Row> Console::table() {
    static const std::vector<Row> rows{
        {"run", "r", "", Row::plain, "Run from the start, to a finding, a breakpoint or the end",
         [](Console& c, Words) { c.show(c.m_session.run(false)); }},
        {"start", "", "", Row::plain, "Run from the start to the first line",
         [](Console& c, Words) { c.show(c.m_session.run(true)); }},
        {"why", "", "", Row::plain, "Show the branches that parted the items, with their operands",
         [](Console& c, Words) { c.m_write(explain_parting(c.m_session)); }},
        {"items", "", "", Row::plain, "Show who is running, waiting or gone, and where",
         [](Console& c, Words) { c.m_write(explain_items(c.m_session)); }},
        {"print", "p", "EXPR", Row::plain, "Show a value; print/all for every item, print/x and print/t for its bits",
         [](Console& c, Words a) { c.print(a); }},
        {"item", "", "[N]", Row::plain, "Select an item of this group, by its number or as X,Y,Z",
         [](Console& c, Words a) { c.item(a); }},
        {"group", "", "[N]", Row::plain, "Go to this line in another group", [](Console& c, Words a) { c.group(a); }},
        {"break", "b", "[PLACE] [if EXPR]", Row::plain, "Stop at a LINE, FILE:LINE or FUNCTION",
         [](Console& c, Words a) { c.add_breakpoint(a, false); }},
        {"tbreak", "", "[PLACE] [if EXPR]", Row::plain, "The same, once",
         [](Console& c, Words a) { c.add_breakpoint(a, true); }},
        {"watch", "", "EXPR", Row::plain, "Stop when any item changes a value that the selected item sees",
         [](Console& c, Words a) { c.watch(a); }},
        {"delete", "d", "[N...]", Row::plain, "Remove breakpoints and watchpoints; all by default",
         [](Console& c, Words a) { c.remove(a); }},
        {"continue", "c", "[N]", Row::repeats, "Go on", [](Console& c, Words a) { c.move(Motion::Continue, a); }},
        {"step", "s", "[N]", Row::repeats, "Go on to the selected item's next line, also into a call",
         [](Console& c, Words a) { c.move(Motion::Step, a); }},
        {"next", "n", "[N]", Row::repeats, "The same, but over calls",
         [](Console& c, Words a) { c.move(Motion::Next, a); }},
        {"finish", "", "", Row::repeats, "Go on until the selected call has returned",
         [](Console& c, Words a) { c.move(Motion::Finish, a); }},
        {"barrier", "", "[N]", Row::repeats, "Go on until items have met at the next barrier or collective",
         [](Console& c, Words a) { c.move(Motion::Barrier, a); }},
        {"until", "u", "PLACE", Row::plain, "Go on until an item comes there",
         [](Console& c, Words a) { c.show(c.m_session.move_until(a)); }},
        {"back", "", "[barrier|branch|line]", Row::repeats, "Go back to the last barrier, parting branch or line",
         [](Console& c, Words a) { c.back(a); }},
        {"reverse-step", "rs", "", Row::repeats, "The same as: back line", [](Console& c, Words) { c.back("line"); }},
        {"backtrace", "bt", "", Row::plain, "Show the calls that the selected item is in",
         [](Console& c, Words) { c.backtrace(); }},
        {"frame", "f", "[N]", Row::plain, "Select one of these calls",
         [](Console& c, Words a) { c.select_frame(a.empty() ? c.m_session.frame() : support::parse_count(a)); }},
        {"up", "", "[N]", Row::repeats, "Select the caller",
         [](Console& c, Words a) { c.select_frame(c.m_session.frame() + count_in(a)); }},
        {"down", "", "[N]", Row::repeats, "Select the callee",
         [](Console& c, Words a) { c.select_frame(c.m_session.frame() - count_in(a)); }},
        {"list", "l", "[PLACE]", Row::repeats, "Show source lines; FIRST,LAST gives a range",
         [](Console& c, Words a) { c.list(a); }},
        {"info", "i", "locals|args|breakpoints", Row::plain, "List these", [](Console& c, Words a) { c.info(a); }},
        {"help", "h", "[COMMAND]", Row::plain, "Show this", [](Console& c, Words a) { c.help(a); }},
        {"quit", "q", "", Row::plain, "Leave", [](Console& c, Words) { c.m_has_quit = true; }},
    };
    return rows;
}

std::vector<std::string_view> Console::command_names() {
    std::vector<std::string_view> names;
    for (const Row& row : table()) names.push_back(row.name);
    return names;
}

std::optional<Stop> Console::execute(std::string_view line) {
    line = support::trim(line);
    if (line.empty() || line.starts_with('#')) return std::nullopt;
    const std::string_view word = line.substr(0, line.find_first_of(" \t/"));
    const std::string argument(support::trim(line.substr(word.size())));
    std::vector<std::string_view> names = command_names();
    std::erase_if(names, [&](std::string_view name) { return word.empty() || !name.starts_with(word); });
    const auto row = std::ranges::find_if(table(), [&](const Row& any) {
        return !word.empty() && (any.name == word || any.alias == word || (names.size() == 1 && any.name == names[0]));
    });
    m_repetition.clear();
    if (row == table().end())
        throw BadInput(names.empty() ? fmt::format("there is no command '{}'; 'help' lists them",
                                                   report::shortened(line.substr(0, line.find(' ')), 40))
                                     : fmt::format("'{}' could be {}", word, fmt::join(names, " or ")));
    if (argument.empty() ? !row->arguments.empty() && row->arguments[0] != '[' : row->arguments.empty())
        throw BadInput(fmt::format("usage: {}", support::trim(fmt::format("{} {}", row->name, row->arguments))));
    m_stop.reset();
    row->execute(*this, argument);
    if (row->trait == Row::repeats) m_repetition = row->name == "list" ? row->name : line;
    return std::move(m_stop);
}

void Console::help(const std::string& argument) {
    if (!argument.empty() && std::ranges::none_of(table(), [&](const Row& row) {
            return row.name.starts_with(argument) || row.alias == argument;
        }))
        throw BadInput(fmt::format("there is no command '{}'", argument));
    for (const Row& row : table())
        if (row.name.starts_with(argument) || row.alias == argument)
            m_write(fmt::format(
                "{:<34}{}\n",
                fmt::format("{}{}{} {}", row.name, row.alias.empty() ? "" : ", ", row.alias, row.arguments), row.help));
}

// ---- Moving

std::string Console::describe(const Stop& stop) const {
    std::string text;
    if (!stop.passed.empty()) text += "Found on the way, and not stopped at:\n";
    for (const auto* findings : {&stop.passed, &stop.findings})
        for (const findings::Diagnostic& finding : *findings) text += report::render_text(finding, m_colour) + "\n";
    return stop.message.empty() ? text : text + stop.message + "\n";
}

void Console::show(Stop stop) {
    m_write(describe(stop));
    if (stop.reason != Stop::Reason::End) show_place(stop.reason != Stop::Reason::Step);
    m_stop = std::move(stop);
}

/// Like gdb, a step within a function shows only the line.
void Console::show_place(bool with_heading) {
    const ir::Site& site = m_session.subject().kernel.sites[m_session.position().site];
    const report::DiagnosticBuilder names = m_session.names();
    const std::string heading =
        fmt::format("{}, {}, in {}", names.group_name(), names.name({m_session.item()}), site.function);
    if (std::exchange(m_heading, heading) != heading || with_heading)
        m_write(fmt::format("[{} at {}]\n", heading, m_session.place_text(site.file, site.line)));
    m_write(source_line(m_session.subject(), site.file, site.line));
    m_unlisted.reset();
}

void Console::move(Motion motion, const std::string& count) {
    for (std::uint64_t left = count_in(count); left > 0; --left) {
        show(m_session.move(motion));
        const bool is_as_asked =
            m_stop->reason == (motion == Motion::Continue ? Stop::Reason::Breakpoint : Stop::Reason::Step);
        if (!is_as_asked) return;
    }
}

void Console::back(const std::string& argument) {
    constexpr std::array<std::string_view, 3> names{"barrier", "branch", "line"};
    show(m_session.go_back(argument.empty() ? Session::Past::Barrier
                                            : support::parse_choice<Session::Past>(argument, names)));
}

void Console::item(const std::string& argument) {
    if (!argument.empty()) m_session.select(linear_id(argument, m_session.stepper().group().size));
    for (findings::Party party : m_session.stepper().parties()) {
        if (!std::ranges::binary_search(party.items, m_session.item())) continue;
        party.items = {m_session.item()};
        m_write(fmt::format("{} {}\n", m_session.names().full_name(m_session.item()), activity_of(m_session, party)));
    }
    m_heading.clear();
    show_place(true);
}

void Console::group(const std::string& argument) {
    if (argument.empty()) show_place(true);
    else show(m_session.switch_group(linear_id(argument, m_session.subject().range.groups())));
}

// ---- Traps

void Console::add_breakpoint(const std::string& argument, bool is_temporary) {
    const std::vector<std::string_view> parts = cut_at(argument, "if");
    if (parts.size() > 2 || (parts.size() == 2 && parts[1].empty())) throw BadInput("usage: break [PLACE] [if EXPR]");
    const std::string place = parts[0].empty()
                                  ? std::to_string(m_session.subject().kernel.sites[m_session.position().site].line)
                                  : std::string(parts[0]);
    const unsigned number =
        m_session.add_breakpoint(place, std::string(parts.size() == 2 ? parts[1] : ""), is_temporary);
    const Trap& trap = m_session.traps().at(number);
    m_write(fmt::format("Breakpoint {} at {}\n", number, m_session.place_text(trap.file, trap.line)));
}

void Console::watch(const std::string& argument) {
    if (!m_session.has_started()) show(m_session.run(true));
    const unsigned number = m_session.add_watchpoint(argument);
    m_write(fmt::format("Watchpoint {}: {}, as {} sees it\n", number, argument,
                        m_session.names().name({m_session.item()})));
}

void Console::remove(const std::string& argument) {
    if (argument.empty()) m_session.traps().clear();
    for (const std::string_view number : support::split(argument, ' '))
        if (!number.empty() && m_session.traps().erase(support::parse_between(number, 1, UINT32_MAX)) == 0)
            throw BadInput(fmt::format("there is no breakpoint or watchpoint {}", number));
}

// ---- Looking

void Console::info(const std::string& argument) {
    const auto is = [&](std::string_view topic) { return topic.starts_with(argument); };
    std::string text;
    if (is("breakpoints") || is("watchpoints")) {
        for (const auto& [number, trap] : m_session.traps())
            text += fmt::format(
                "{:<3} {}{}{}; hit {}\n", number,
                trap.kind == Trap::Kind::Watch ? "watch " : "break at " + m_session.place_text(trap.file, trap.line),
                trap.kind != Trap::Kind::Watch && trap.expression ? " if " : "", trap.text,
                support::counted(trap.hits, "time"));
    } else if (is("locals") || is("args")) {
        const Evaluator evaluator = m_session.evaluator(m_session.item(), m_session.frame());
        for (const std::uint32_t id : evaluator.variables())
            if (const ir::SourceVariable& variable = m_session.subject().kernel.debug.variables[id];
                variable.is_parameter == is("args"))
                text += fmt::format("{} = {}\n", variable.name, variable_text(evaluator, id));
    } else if (is("threads") || is("items")) {
        text = explain_items(m_session);
    } else {
        throw BadInput("usage: info locals|args|breakpoints");
    }
    m_write(text.empty() ? "None.\n" : text);
}

std::string Console::frame_text(std::size_t frame) {
    constexpr std::size_t max_argument_width = 40;
    const ir::Kernel& kernel = m_session.subject().kernel;
    const ir::Site& site = kernel.sites[m_session.frames(m_session.item())[frame].site];
    const Evaluator evaluator = m_session.evaluator(m_session.item(), frame);
    std::vector<std::string> arguments;
    for (const std::uint32_t id : evaluator.variables())
        if (const ir::SourceVariable& variable = kernel.debug.variables[id]; variable.is_parameter)
            arguments.push_back(variable.name + "=" +
                                report::shortened(variable_text(evaluator, id), max_argument_width));
    return fmt::format("#{}  {}({}) at {}\n", frame, site.function, fmt::join(arguments, ", "),
                       m_session.place_text(site.file, site.line));
}

void Console::backtrace() {
    for (std::size_t frame = 0; frame < m_session.frames(m_session.item()).size(); ++frame) m_write(frame_text(frame));
}

void Console::select_frame(std::size_t frame) {
    m_session.select(m_session.item(), frame);
    const ir::Site& site = m_session.subject().kernel.sites[m_session.position().site];
    m_write(frame_text(frame) + source_line(m_session.subject(), site.file, site.line));
    m_unlisted.reset();
}

void Console::list(const std::string& argument) {
    const findings::Subject& subject = m_session.subject();
    const std::vector<std::string_view> ends = support::split(argument, ',');
    Trap place;
    if (!argument.empty()) {
        place = m_session.find_place(std::string(ends[0]));
    } else if (m_session.has_started()) {
        const ir::Site& site = subject.kernel.sites[m_session.position().site];
        place = {.file = site.file, .line = site.line};
    } else {
        place = m_session.first_place();
    }
    auto [file, first] = std::pair(
        place.file, ends.size() > 1 ? place.line : std::max(place.line, (listed_lines / 2) + 1) - (listed_lines / 2));
    if (argument.empty() && m_unlisted) std::tie(file, first) = *m_unlisted;
    std::vector<std::string_view> lines = support::lines_of(subject.program.files[file].text);
    if (!lines.empty() && lines.back().empty()) lines.pop_back();
    if (first > lines.size())
        throw BadInput(
            fmt::format("'{}' has {}", subject.program.files[file].path, support::counted(lines.size(), "line")));
    const std::uint64_t last = std::min<std::uint64_t>(
        ends.size() > 1 ? support::parse_count(ends[1]) : first + listed_lines - 1, lines.size());
    for (; first <= last; ++first) m_write(source_line(subject, file, first));
    m_unlisted = {file, first};
}

void Console::print(const std::string& argument) {
    std::string_view rest = argument;
    bool is_for_all = false;
    unsigned base = 10;
    while (rest.starts_with('/')) {
        const std::string_view flag = rest.substr(0, rest.find_first_of(" \t/", 1));
        if (flag == "/all") is_for_all = true;
        else if (flag == "/x" || flag == "/t") base = flag == "/x" ? 16 : 2;
        else throw BadInput(fmt::format("print takes /all, /x and /t, not '{}'", flag));
        rest = support::trim(rest.substr(flag.size()));
    }
    const Expression expression = parse_expression(rest);
    m_write(is_for_all ? explain_values(m_session, expression, base)
                       : fmt::format("{} = {}\n", rest,
                                     m_session.evaluator(m_session.item(), m_session.frame()).show(expression, base)));
}

} // namespace ki::debug
