// What a user of the debugger has chosen, and the ways of moving through a launch. The console and the adapter for
// editors both work through this. Mistakes are BadInput.
#pragma once

#include "hosts/debug/evaluate.hpp"
#include "hosts/debug/playback.hpp"
#include "report/phrases.hpp"

namespace ki::debug {

/// A breakpoint or a watchpoint.
struct Trap {
    enum class Kind : std::uint8_t { Line, Function, Watch };
    Kind kind = Kind::Line;
    std::uint32_t file = 0;
    std::uint32_t line = 0;
    std::string function;
    std::string text; ///< Of the condition, or of what is watched.
    std::optional<Expression> expression;
    bool is_temporary = false;
    std::uint64_t hits = 0;

    /// A watched expression stays with this item and scope.
    std::uint32_t item = 0;
    std::uint32_t scope = 0;
    std::optional<std::string> value;
};

struct Stop {
    enum class Reason : std::uint8_t { Step, Breakpoint, Watch, Finding, Interrupt, End };
    Reason reason = Reason::Step;
    std::string message; ///< May be empty, or have several lines.
    std::vector<findings::Diagnostic> findings;
    std::vector<findings::Diagnostic> passed; ///< As in Playback::Pause.
    unsigned trap = 0;
};

class Session {
public:
    Session(Target target, std::function<void(const std::string&)> print);

    // ---- Moving. Those that go forward start the launch, if need be.
    enum class Motion : std::uint8_t { Continue, Step, Next, Finish, Barrier };
    Stop move(Motion motion);
    Stop move_until(const std::string& place);
    /// From the start; if `stops_at_once`, to the first line.
    Stop run(bool stops_at_once);
    enum class Past : std::uint8_t { Barrier, Branch, Line };
    Stop go_back(Past past);
    /// To the line at which the selected item is, or else to the group's end.
    Stop switch_group(std::uint64_t linear);
    void interrupt() { m_playback.interrupt(); }

    // ---- Traps, by their numbers
    /// At LINE, FILE:LINE or FUNCTION. A line without code stands for the next that has some.
    unsigned add_breakpoint(const std::string& place, const std::string& condition, bool is_temporary = false);
    unsigned add_watchpoint(const std::string& expression);
    std::map<unsigned, Trap>& traps() { return m_traps; }

    // ---- Looking
    const findings::Subject& subject() const { return m_playback.subject(); }
    bool has_started() const { return m_playback.stepper() != nullptr; }
    bool has_found_any() const { return m_playback.has_found_any(); }
    const Stepper& stepper() const;
    /// Returns a builder that names the group and its items.
    report::DiagnosticBuilder names() const;
    std::uint32_t item() const { return m_item; }
    std::size_t frame() const { return m_frame; }
    void select(std::uint64_t item, std::size_t frame = 0);
    /// The calls that an item is in, innermost first. Never empty.
    std::vector<Position> frames(std::uint32_t item) const;
    Position position() const { return frames(m_item).at(m_frame); }

    Evaluator evaluator(std::uint32_t item, std::size_t frame);
    /// For any item: in its call of the selected function, and then in the selected scope, which it may have left.
    Evaluator evaluator_beside(std::uint32_t item);

    /// The splits that explain where the items are, oldest first.
    std::vector<const Split*> partings() const;
    /// Whether one of them lies in the past.
    bool has_parted_before() const;
    Trap first_place() const;
    /// Of LINE, FILE:LINE or FUNCTION, without regard to which lines have code.
    Trap find_place(const std::string& place) const;
    /// "kernel.cl:12"
    std::string place_text(std::uint32_t file, std::uint32_t line) const;

private:
    using Test = std::function<bool(const Event&)>;

    Playback::StopRule rule(Test has_arrived);
    Stop conclude(Playback::Pause pause);
    Test end_of(Motion motion);
    Trap resolve(const std::string& place) const;
    bool is_at(const Trap& trap, const Event& event, std::uint32_t item) const;
    void check_breakpoints(const Event& event);
    void check_watchpoints(std::uint32_t writer);
    std::optional<std::string> watched_value(const Trap& trap);
    /// Selects one of some items, by preference the selected one.
    void select_among(std::span<const std::uint32_t> items);

    Playback m_playback;
    Types m_types;
    std::map<unsigned, Trap> m_traps;
    unsigned m_last_trap = 0;
    std::uint32_t m_item = 0;
    std::size_t m_frame = 0;
    std::optional<Stop> m_stop; ///< What the rule has come upon.
};

} // namespace ki::debug
