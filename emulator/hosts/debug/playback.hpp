// Plays a launch group by group, pauses it at any event, and goes back by playing it again.
//
// Groups that nobody looks at run on the SIMD engine. If one of those has a finding, or hangs, the launch is played
// again up to that group, which then runs on the Stepper.
#pragma once

#include "exec/fiber/fiber.hpp"
#include "hosts/debug/stepper.hpp"
#include "session/launcher.hpp"

#include <set>

namespace ki::debug {

/// A launch that can be made any number of times.
struct Target {
    const ir::Compilation& compilation;
    findings::Subject subject;
    session::Options options; ///< The time-out is for each command.
    /// With the same contents each time. The earlier ones are no longer used.
    std::function<std::span<const runtime::Argument>()> fresh_arguments;
};

struct Moment {
    std::uint64_t position = 0; ///< Of a group in the schedule.
    std::uint64_t tick = 0; ///< Zero is before its first event.

    auto operator<=>(const Moment&) const = default;
};

class Playback {
public:
    struct StopRule {
        /// Whether it wants the events of the group at a position.
        std::function<bool(std::uint64_t)> follows;
        std::function<bool(const Event&)> stops_at;
        std::function<void(std::uint32_t item)> on_write;
    };

    struct Pause {
        enum class Reason : std::uint8_t { StopRule, Finding, Interrupt, End };
        Reason reason = Reason::StopRule;
        std::vector<findings::Diagnostic> findings;
        std::uint32_t item = ir::none; ///< The one at fault in the first.
        /// Those of groups that were skipped, and those that only the SIMD engine's order of items shows.
        std::vector<findings::Diagnostic> passed;
    };

    /// `print` receives what the kernel prints.
    Playback(Target target, std::function<void(const std::string&)> print);
    Playback(const Playback&) = delete;
    Playback& operator=(const Playback&) = delete;
    ~Playback();

    Pause start(StopRule rule);
    /// Goes on from where it paused, or from the start.
    Pause advance(StopRule rule);
    /// Goes to a moment in silence. If its tick is zero, follows the rule from there.
    Pause jump(Moment moment, StopRule rule = {});
    /// Any thread and any signal handler may call it.
    void interrupt() { m_control.stop = true; }
    /// Lets findings that were stopped at be stopped at again.
    void forget_findings() { m_seen.clear(); }

    const findings::Subject& subject() const { return m_target.subject; }
    /// Null before the first pause.
    const Stepper* stepper() const { return m_stepper; }
    Moment now() const { return {m_position, m_stepper->event().tick}; }
    bool has_ended() const { return m_has_ended; }
    bool has_found_any() const { return !m_ever_seen.empty(); }

private:
    /// Unwinds the launch.
    struct Abandon {};

    void play();
    void play_groups(const engine::Engine& engine, engine::Launch& launch);
    void play_fast(engine::Worker& worker);
    void on_event(const Event& event);
    /// Calls `visit` with each of a log's findings that has not been stopped at.
    void for_each_unseen(const findings::Log& log,
                         const std::function<void(const findings::Finding&, findings::Diagnostic)>& visit) const;
    void take_findings();
    void pass(findings::Diagnostic finding);
    void pause(Pause::Reason reason);
    bool is_skipping() const { return m_goal && Moment{m_position, UINT64_MAX} < *m_goal; }

    Target m_target;
    std::function<void(const std::string&)> m_print;
    session::Launcher m_launcher;
    runtime::Control m_control;
    fiber::Fiber m_fiber;

    StopRule m_rule;
    std::optional<Moment> m_goal;
    Pause m_pause;
    bool m_must_start_again = false;
    bool m_must_quit = false;

    Stepper* m_stepper = nullptr;
    std::uint64_t m_position = 0;
    /// By position. The two engines may order atomics differently, so a replay uses the same for each group.
    std::vector<bool> m_was_slow;
    std::size_t m_causes = 0;
    bool m_is_interrupted = false;
    std::uint64_t m_work_before_interrupt = 0;
    bool m_has_ended = false;
    std::set<std::string> m_seen; ///< Since the launch last started.
    std::set<std::string> m_ever_seen;
    std::vector<findings::Diagnostic> m_expected; ///< What the SIMD engine found in this group.
};

} // namespace ki::debug
