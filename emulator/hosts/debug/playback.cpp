#include "hosts/debug/playback.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

namespace ki::debug {
namespace {

/// A group that hung on the SIMD engine is shown after so many steps, by when it is most likely in its loop.
constexpr std::uint64_t work_of_hung_group = std::uint64_t{1} << 23U;

std::uint32_t item_at_fault(const findings::Finding& finding, const Event& event) {
    if (const auto* divergence = std::get_if<findings::Divergence>(&finding.detail))
        return divergence->parties[0].items[0];
    if (const auto* deadlock = std::get_if<findings::Deadlock>(&finding.detail); deadlock && !deadlock->waits.empty())
        return deadlock->waits[0].items[0];
    const auto* race = std::get_if<findings::Race>(&finding.detail);
    if (race == nullptr) return finding.item;
    const auto& [first, second] = race->sides;
    const bool is_second = second.group == finding.group && (first.group != finding.group || second.site == event.site);
    return is_second ? second.item : first.item;
}

Target for_debugging(Target target) {
    session::Options& options = target.options;
    options.settings.engine = runtime::EngineKind::Simd;
    options.settings.keeps_history = options.settings.is_profiled = false;
    options.claims = claims::ignore;
    options.schedules = 1;
    return target;
}

} // namespace

Playback::Playback(Target target, std::function<void(const std::string&)> print)
    : m_target(for_debugging(std::move(target))), m_print(std::move(print)),
      m_launcher(m_target.compilation, m_target.subject.kernel, m_target.options) {}

Playback::~Playback() {
    m_must_quit = true;
    if (!m_fiber.is_idle()) m_fiber.resume();
}

// ---- Outside the fiber

Playback::Pause Playback::advance(StopRule rule) {
    m_rule = std::move(rule);
    m_pause = {};
    m_control.stop = m_is_interrupted = false;
    m_work_before_interrupt = 0;
    const session::Deadline deadline(m_control, m_target.options.timeout);
    if (m_fiber.is_idle()) m_fiber.start([this] { play(); });
    else m_fiber.resume();
    return std::move(m_pause);
}

Playback::Pause Playback::start(StopRule rule) {
    m_must_start_again = true;
    m_expected.clear();
    return advance(std::move(rule));
}

Playback::Pause Playback::jump(Moment moment, StopRule rule) {
    m_must_start_again = m_stepper != nullptr && moment <= now();
    m_expected.clear();
    m_goal = moment;
    return advance(std::move(rule));
}

// ---- On the fiber

void Playback::play() {
    while (!m_must_quit) {
        m_seen.clear();
        m_must_start_again = m_has_ended = false;
        try {
            m_launcher.drive({m_target.subject.range, m_target.fresh_arguments()}, m_control,
                             [this](const engine::Engine& engine, engine::Launch& launch) {
                                 play_groups(engine, launch);
                                 return runtime::Outcome{};
                             });
        } catch (const Abandon&) {
            m_stepper = nullptr;
        } catch (...) {
            m_stepper = nullptr;
            m_goal.reset();
            throw;
        }
    }
}

void Playback::play_groups(const engine::Engine& engine, engine::Launch& launch) {
    const std::unique_ptr<engine::Worker> fast = engine.make_worker(launch);
    // An interrupt only pauses the Stepper, so its launch is one that never stops.
    const std::atomic<bool> never = false;
    const engine::Launch steady{.kernel = launch.kernel,
                                .range = launch.range,
                                .presets = launch.presets,
                                .bindings = launch.bindings,
                                .stop = never,
                                .schedule = launch.schedule,
                                .races = launch.races,
                                .buffers = launch.buffers,
                                .sources = launch.sources,
                                .waits = launch.waits,
                                .aliases = launch.aliases};
    const fiber::Code code(launch.kernel);
    Stepper stepper(code, steady, {std::bind_front(&Playback::on_event, this), [this](std::uint32_t item) {
                                       if (!m_goal && m_rule.on_write) m_rule.on_write(item);
                                   }});
    m_stepper = &stepper;
    const std::uint64_t last = ir::volume(launch.range.groups()) - 1;
    for (m_position = 0;; ++m_position) {
        if (m_control.stop.exchange(false)) m_is_interrupted = true;
        if (m_is_interrupted && m_work_before_interrupt == 0) m_goal.reset();
        if (!is_skipping() || m_position == m_was_slow.size()) {
            m_was_slow.resize(m_position);
            m_was_slow.push_back(!is_skipping() && (m_goal || m_is_interrupted || m_position == last ||
                                                    (m_rule.follows && m_rule.follows(m_position))));
        }
        m_causes = 0;
        if (m_was_slow[m_position]) stepper.play(m_position);
        else play_fast(*fast);
        if (m_position == last) break;
    }
    m_has_ended = true;
    for (;;) pause(Pause::Reason::End);
}

void Playback::play_fast(engine::Worker& worker) {
    findings::Log& log = worker.log();
    const std::size_t causes = log.causes();
    const bool is_cut_short = worker.run(m_position, m_position + 1) == 0 || log.interruption();
    if (is_cut_short) {
        m_control.stop = false;
        m_is_interrupted = true;
        m_work_before_interrupt = work_of_hung_group;
    } else if (log.causes() != causes) {
        for_each_unseen(log, [&](const findings::Finding&, findings::Diagnostic finding) {
            if (is_skipping()) pass(std::move(finding));
            else m_expected.push_back(std::move(finding));
        });
    }
    if (is_cut_short || (!is_skipping() && !m_expected.empty())) {
        m_goal = {m_position};
        throw Abandon{};
    }
    if (const std::string output = log.take_output(); !output.empty() && !is_skipping()) m_print(output);
}

void Playback::for_each_unseen(const findings::Log& log,
                               const std::function<void(const findings::Finding&, findings::Diagnostic)>& visit) const {
    const std::vector<findings::Finding> findings = log.findings();
    for (session::Report& report : session::review(subject(), findings, m_target.options).reports)
        if (!m_seen.contains(report.diagnostic.cause)) visit(*report.record, std::move(report.diagnostic));
}

void Playback::pass(findings::Diagnostic finding) {
    m_seen.insert(finding.cause);
    if (m_ever_seen.insert(finding.cause).second) m_pause.passed.push_back(std::move(finding));
}

void Playback::take_findings() {
    const Event& event = m_stepper->event();
    if (std::exchange(m_causes, m_stepper->log().causes()) != m_causes)
        for_each_unseen(m_stepper->log(), [&](const findings::Finding& finding, findings::Diagnostic diagnostic) {
            if (m_goal) {
                pass(std::move(diagnostic));
                return;
            }
            if (diagnostic.kind == findings::Kind::Deadlock && m_stepper->is_stuck_for_other_groups() &&
                m_position + 1 < ir::volume(subject().range.groups()))
                diagnostic.notes.push_back({"note", "the debugger runs one group at a time; if a later group ends "
                                                    "this wait, 'ki-emu run' reports no deadlock"});
            if (m_pause.findings.empty()) m_pause.item = item_at_fault(finding, event);
            m_ever_seen.insert(*m_seen.insert(diagnostic.cause).first);
            m_pause.findings.push_back(std::move(diagnostic));
        });
    if (event.kind != Event::Kind::End || m_goal) return;
    for (findings::Diagnostic& finding : std::exchange(m_expected, {}))
        if (!m_seen.contains(finding.cause)) pass(std::move(finding));
}

void Playback::on_event(const Event& event) {
    if (m_goal && *m_goal == Moment{m_position}) m_goal.reset();
    take_findings();
    const bool has_arrived = m_goal && now() >= *m_goal;
    if (m_goal || event.kind == Event::Kind::End)
        if (const std::string output = m_stepper->log().take_output(); !output.empty() && !m_goal) m_print(output);
    if (m_control.stop.load(std::memory_order_relaxed)) {
        m_control.stop = false;
        m_is_interrupted = true;
        m_work_before_interrupt = 0;
    }
    const bool takes_interrupt =
        m_is_interrupted && (!m_goal || m_work_before_interrupt == 0) &&
        (event.kind == Event::Kind::End || ((event.kind == Event::Kind::Line || event.kind == Event::Kind::Lap) &&
                                            m_stepper->work() >= m_work_before_interrupt));
    const bool is_by_rule = has_arrived || (!m_goal && m_rule.stops_at && m_rule.stops_at(event));
    if (!m_pause.findings.empty()) pause(Pause::Reason::Finding);
    else if (is_by_rule) pause(Pause::Reason::StopRule);
    else if (takes_interrupt) pause(Pause::Reason::Interrupt);
}

void Playback::pause(Pause::Reason reason) {
    m_goal.reset();
    if (const std::string output = m_stepper->log().take_output(); !output.empty()) m_print(output);
    m_pause.reason = reason;
    m_fiber.suspend();
    if (m_must_quit || m_must_start_again) throw Abandon{};
}

} // namespace ki::debug
