#include "hosts/debug/session.hpp"

#include "support/text.hpp"

#include <fmt/format.h>

#include <filesystem>

namespace ki::debug {
namespace {

using Kind = Event::Kind;
using State = Item::State;

/// The places where a debugger can stop.
std::vector<const ir::Site*> line_sites(const ir::Kernel& kernel) {
    std::vector<const ir::Site*> sites;
    for (const ir::Block& block : kernel.blocks)
        for (const ir::Instruction& instruction : block.instructions)
            if (instruction.op == ir::Op::Note && kernel.debug.notes[instruction.detail].kind == ir::Note::Kind::Line)
                sites.push_back(&kernel.sites[instruction.site]);
    return sites;
}

/// A name may leave out the namespaces and the template's arguments.
bool is_named(std::string_view function, const std::string& name) {
    const std::string_view plain = function.substr(0, function.find('<'));
    return function == name || plain == name || plain.ends_with("::" + name);
}

bool is_same_file(const std::string& path, const std::string& given) {
    std::error_code ignored;
    return path == given || path.ends_with("/" + given) || std::filesystem::equivalent(path, given, ignored);
}

} // namespace

Session::Session(Target target, std::function<void(const std::string&)> print)
    : m_playback(std::move(target), std::move(print)), m_types(subject().kernel.debug) {
    if (line_sites(subject().kernel).empty())
        throw Unsupported(fmt::format("kernel {} has no lines to step through", subject().kernel.name));
}

// ---- Looking

const Stepper& Session::stepper() const {
    if (!has_started()) throw BadInput("the kernel is not running; 'run' or 'start' starts it");
    return *m_playback.stepper();
}

report::DiagnosticBuilder Session::names() const {
    return {subject(),
            stepper().launch().schedule.group_at(m_playback.now().position, ir::volume(subject().range.groups()))};
}

std::vector<Position> Session::frames(std::uint32_t item) const {
    const ir::Kernel& kernel = subject().kernel;
    std::vector<Position> frames{stepper().position_of(item)};
    // Padding never starts.
    if (frames[0].site == ir::none)
        frames[0].site = static_cast<ir::SiteId>(line_sites(kernel)[0] - kernel.sites.data());
    while (kernel.sites[frames.back().site].caller != ir::none)
        frames.push_back({kernel.sites[frames.back().site].caller, kernel.debug.scopes[frames.back().scope].caller});
    return frames;
}

void Session::select(std::uint64_t item, std::size_t frame) {
    if (const std::uint32_t items = stepper().group().items(); item >= items)
        throw BadInput(fmt::format("the group has {}, counted from 0", support::counted(items, "item")));
    if (const std::size_t count = frames(item).size(); frame >= count)
        throw BadInput(fmt::format("the item has {}, counted from 0", support::counted(count, "frame")));
    m_item = item;
    m_frame = frame;
}

void Session::select_among(std::span<const std::uint32_t> items) {
    if (!items.empty() && !std::ranges::binary_search(items, m_item)) m_item = items[0];
}

Evaluator Session::evaluator(std::uint32_t item, std::size_t frame) {
    return {Values(stepper(), m_types, item), {frames(item).at(frame).scope}};
}

Evaluator Session::evaluator_beside(std::uint32_t item) {
    const std::vector<ir::Site>& sites = subject().kernel.sites;
    const Position selected = position();
    std::vector<std::uint32_t> scopes;
    for (const Position& frame : frames(item))
        if (sites[frame.site].function == sites[selected.site].function) scopes.push_back(frame.scope);
    scopes.push_back(selected.scope);
    return {Values(stepper(), m_types, item), std::move(scopes)};
}

std::vector<const Split*> Session::partings() const {
    std::vector<const Split*> splits;
    for (const Split& split : stepper().splits()) splits.push_back(&split);
    const auto is_harmless = [](const Split* split) { return !sync::can_part(*split->branch); };
    const bool is_anyone_waiting = std::ranges::count(stepper().parties(), State::Waiting, &findings::Party::state) > 0;
    if (is_anyone_waiting && stepper().event().kind == Kind::End && !std::ranges::all_of(splits, is_harmless))
        std::erase_if(splits, is_harmless);
    return splits;
}

bool Session::has_parted_before() const {
    const std::vector<const Split*> splits = partings();
    return !splits.empty() && splits[0]->tick < stepper().event().tick;
}

Trap Session::first_place() const {
    const ir::Site& site = *line_sites(subject().kernel)[0];
    return {.file = site.file, .line = site.line};
}

std::string Session::place_text(std::uint32_t file, std::uint32_t line) const {
    return fmt::format("{}:{}", std::filesystem::path(subject().program.files[file].path).filename().string(), line);
}

// ---- Traps

Trap Session::find_place(const std::string& place) const {
    const std::vector<const ir::Site*> sites = line_sites(subject().kernel);
    const std::size_t colon = place.rfind(':');
    const std::string last = place.substr(colon + 1);
    if (last.empty() || last.find_first_not_of("0123456789") != std::string::npos) {
        const auto site =
            std::ranges::find_if(sites, [&](const ir::Site* any) { return is_named(any->function, place); });
        if (site == sites.end())
            throw BadInput(
                fmt::format("kernel {} calls no function '{}' that has source", subject().kernel.name, place));
        return {Trap::Kind::Function, (*site)->file, (*site)->line, place};
    }
    Trap trap{.file = has_started() ? subject().kernel.sites[position().site].file : sites[0]->file,
              .line = static_cast<std::uint32_t>(support::parse_between(last, 1, UINT32_MAX))};
    if (colon == std::string::npos) return trap;
    const std::vector<ir::SourceFile>& files = subject().program.files;
    const std::string name = place.substr(0, colon);
    const auto file =
        std::ranges::find_if(files, [&](const ir::SourceFile& any) { return is_same_file(any.path, name); });
    if (file == files.end()) throw BadInput(fmt::format("the kernel has no source file '{}'", name));
    trap.file = static_cast<std::uint32_t>(file - files.begin());
    return trap;
}

Trap Session::resolve(const std::string& place) const {
    Trap trap = find_place(place);
    std::uint32_t nearest = ir::none;
    for (const ir::Site* site : line_sites(subject().kernel))
        if (site->file == trap.file && site->line >= trap.line) nearest = std::min(nearest, site->line);
    if (nearest == ir::none)
        throw BadInput(fmt::format("kernel {} has no code at or after {}", subject().kernel.name,
                                   place_text(trap.file, trap.line)));
    trap.line = nearest;
    return trap;
}

unsigned Session::add_breakpoint(const std::string& place, const std::string& condition, bool is_temporary) {
    Trap trap = resolve(place);
    trap.text = condition;
    if (!condition.empty()) trap.expression = parse_expression(condition);
    trap.is_temporary = is_temporary;
    return m_traps.emplace(++m_last_trap, std::move(trap)).first->first;
}

unsigned Session::add_watchpoint(const std::string& expression) {
    Trap trap{.kind = Trap::Kind::Watch,
              .text = expression,
              .expression = parse_expression(expression),
              .item = m_item,
              .scope = position().scope};
    try {
        evaluator(m_item, m_frame).show(*trap.expression);
    } catch (const NotReached&) { // NOLINT(bugprone-empty-catch): it is watched from then on
    }
    return m_traps.emplace(++m_last_trap, std::move(trap)).first->first;
}

bool Session::is_at(const Trap& trap, const Event& event, std::uint32_t item) const {
    if (event.kind != Kind::Line) return false;
    const ir::Site& site = subject().kernel.sites[event.site];
    if (trap.kind == Trap::Kind::Function)
        return stepper().item(item).is_in_new_call && is_named(site.function, trap.function);
    return trap.kind == Trap::Kind::Line && site.line == trap.line && site.file == trap.file &&
           stepper().item(item).is_on_new_line;
}

void Session::check_breakpoints(const Event& event) {
    for (auto& [number, trap] : m_traps) {
        Items hit;
        std::string failure;
        for (const std::uint32_t item : event.items) {
            try {
                if (is_at(trap, event, item) && (!trap.expression || evaluator(item, 0).holds(*trap.expression)))
                    hit.push_back(item);
            } catch (const BadInput& error) {
                failure =
                    fmt::format("\nIts condition cannot be tested for {}: {}", names().name({item}), error.what());
                hit = {item};
                break;
            }
        }
        if (hit.empty()) continue;
        ++trap.hits;
        select_among(hit);
        m_stop = {Stop::Reason::Breakpoint,
                  fmt::format("Breakpoint {}, hit by {}{}", number, names().name(hit), failure)};
        m_stop->trap = number;
        if (trap.is_temporary) m_traps.erase(m_stop->trap);
        return;
    }
}

std::optional<std::string> Session::watched_value(const Trap& trap) {
    if (!has_started() || trap.item >= stepper().group().items()) return std::nullopt;
    try {
        const Evaluator frozen(Values(stepper(), m_types, trap.item), {trap.scope});
        return frozen.text(frozen.evaluate(*trap.expression));
    } catch (const BadInput&) {
        return std::nullopt;
    }
}

void Session::check_watchpoints(std::uint32_t writer) {
    for (auto& [number, trap] : m_traps) {
        if (trap.kind != Trap::Kind::Watch) continue;
        const std::optional<std::string> old = std::exchange(trap.value, watched_value(trap));
        // A variable that starts a new life is not thereby changed.
        if (!old || !trap.value || old == trap.value || trap.value == unset_text) continue;
        ++trap.hits;
        const std::string change = fmt::format("Watchpoint {}: {} changed {} from {} to {}", number,
                                               names().name({writer}), trap.text, *old, *trap.value);
        if (m_stop) {
            if (std::ranges::count(m_stop->message, '\n') < 8) m_stop->message += "\n" + change;
            continue;
        }
        m_item = writer;
        m_stop = {.reason = Stop::Reason::Watch, .message = change, .trap = number};
    }
}

// ---- Moving

Playback::StopRule Session::rule(Test has_arrived) {
    for (auto& [number, trap] : m_traps)
        if (trap.kind == Trap::Kind::Watch) trap.value = watched_value(trap);
    const bool follows = has_arrived || !m_traps.empty();
    return {[follows](std::uint64_t) { return follows; },
            [this, has_arrived = std::move(has_arrived)](const Event& event) {
                if (event.kind == Kind::Line) check_breakpoints(event);
                if (event.kind == Kind::End)
                    for (auto& [number, trap] : m_traps) trap.value.reset();
                if (m_stop) return true;
                if (!has_arrived || !has_arrived(event)) return false;
                select_among(event.items);
                return true;
            },
            std::bind_front(&Session::check_watchpoints, this)};
}

Stop Session::conclude(Playback::Pause pause) {
    using Reason = Playback::Pause::Reason;
    Stop stop = std::exchange(m_stop, std::nullopt).value_or(Stop{});
    const Event& event = stepper().event();
    if (pause.reason == Reason::Finding) {
        stop.reason = Stop::Reason::Finding;
        m_item = pause.item;
    } else if (pause.reason == Reason::Interrupt) {
        stop = {Stop::Reason::Interrupt, "Interrupted."};
        select_among(event.items);
    } else if (pause.reason == Reason::End) {
        stop = {Stop::Reason::End,
                has_found_any() ? "The launch has ended." : "The launch has ended with no findings."};
    } else if (stop.message.empty() && event.kind == Kind::Meeting) {
        const std::vector<findings::Party> parties = stepper().parties();
        const findings::Party& party = *std::ranges::find_if(
            parties, [&](const findings::Party& any) { return std::ranges::binary_search(any.items, event.items[0]); });
        const Items met(event.items.begin(), event.items.end());
        stop.message =
            fmt::format("Met{}: {}.", report::whereabouts(subject().kernel, party, false), names().name(met));
    } else if (stop.message.empty() && event.kind == Kind::Branch) {
        stop.message = fmt::format("About to part: {}.", names().name({event.items.begin(), event.items.end()}));
    } else if (stop.message.empty() && event.kind == Kind::Exit) {
        stop.message = fmt::format("Left the kernel: {}.", names().name({event.items.begin(), event.items.end()}));
    }
    stop.findings = std::move(pause.findings);
    stop.passed = std::move(pause.passed);
    if (m_item >= stepper().group().items()) m_item = 0;
    m_frame = 0;
    return stop;
}

/// Once the selected item cannot come to another line, a step is that of any item.
Session::Test Session::end_of(Motion motion) {
    if (motion == Motion::Continue) return {};
    if (motion == Motion::Barrier) return [](const Event& event) { return event.kind == Kind::Meeting; };
    const ir::Kernel& kernel = subject().kernel;
    std::size_t deepest = SIZE_MAX;
    if (has_started() && motion != Motion::Step) deepest = depth_of(kernel, position().site);
    if (motion == Motion::Finish && (!has_started() || deepest-- == 0))
        throw BadInput("the item is in no call; 'continue' runs to the end of the kernel");
    const std::uint64_t group = has_started() ? m_playback.now().position : UINT64_MAX;
    return [=, this, &kernel](const Event& event) {
        const bool is_same_group = m_playback.now().position == group;
        if (event.kind == Kind::Exit) return is_same_group && event.has(m_item);
        if (event.kind != Kind::Line) return false;
        const State state = is_same_group ? stepper().item(m_item).state : State::Ended;
        if (state != State::Running && state != State::Waiting) return stepper().item(event.items[0]).is_on_new_line;
        return event.has(m_item) && depth_of(kernel, event.site) <= deepest &&
               (motion == Motion::Finish || stepper().item(m_item).is_on_new_line);
    };
}

Stop Session::move(Motion motion) {
    if (m_playback.has_ended()) throw BadInput("the launch has ended; 'run' starts it again, and 'back' goes back");
    return conclude(m_playback.advance(rule(end_of(motion))));
}

Stop Session::move_until(const std::string& place) {
    return conclude(m_playback.advance(rule([this, trap = resolve(place)](const Event& event) {
        return std::ranges::any_of(event.items, [&](std::uint32_t item) { return is_at(trap, event, item); });
    })));
}

Stop Session::run(bool stops_at_once) {
    Playback::StopRule next =
        rule(stops_at_once ? [](const Event& event) { return event.kind == Kind::Line; } : Test());
    for (auto& [number, trap] : m_traps) trap.value.reset();
    m_item = 0;
    return conclude(m_playback.start(std::move(next)));
}

Stop Session::go_back(Past past) {
    const Item& item = stepper().item(m_item);
    const Moment now = m_playback.now();
    std::uint64_t tick = 0;
    if (past == Past::Branch) {
        const std::vector<const Split*> splits = partings();
        const auto split =
            std::find_if(splits.rbegin(), splits.rend(), [&](const Split* any) { return any->tick < now.tick; });
        if (split == splits.rend()) throw BadInput("no earlier branch keeps items of this group apart");
        tick = (*split)->tick;
    } else {
        tick = (past == Past::Barrier ? item.meetings : item.new_lines).before(now.tick);
    }
    if (tick != 0) {
        Playback::Pause pause = m_playback.jump({now.position, tick});
        select_among(stepper().event().items);
        return conclude(std::move(pause));
    }
    Stop stop = conclude(
        m_playback.jump({now.position}, {.stops_at = [](const Event& event) { return event.kind == Kind::Line; }}));
    if (stop.reason == Stop::Reason::Step) stop.message = "This is the start of the group.";
    return stop;
}

Stop Session::switch_group(std::uint64_t linear) {
    const std::uint64_t groups = ir::volume(subject().range.groups());
    if (linear >= groups)
        throw BadInput(fmt::format("the launch has {}, counted from 0", support::counted(groups, "group")));
    if (!has_started()) run(true);
    const ir::Site& site = subject().kernel.sites[frames(m_item)[0].site];
    const Trap line{Trap::Kind::Line, site.file, site.line};
    std::uint64_t position = 0;
    while (stepper().launch().schedule.group_at(position, groups) != linear) ++position;
    Playback::Pause pause = m_playback.jump({position}, {.stops_at = [&, line](const Event& event) {
                                                if (event.tick == 1) m_playback.forget_findings();
                                                return event.kind == Kind::End ||
                                                       (!event.items.empty() && is_at(line, event, event.items[0]));
                                            }});
    select_among(stepper().event().items);
    Stop stop = conclude(std::move(pause));
    if (stop.reason == Stop::Reason::Step && stepper().event().kind == Kind::End)
        stop.message = fmt::format("The group has ended without coming to line {}.", line.line);
    return stop;
}

} // namespace ki::debug
