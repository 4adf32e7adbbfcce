#include "runtime/native_tier.hpp"

#include "exec/memory/undo_log.hpp"
#include "runtime/device.hpp"
#include "runtime/native_run.hpp"
#include "support/clock.hpp"

#include <spdlog/spdlog.h>

namespace ki::runtime {
namespace {

using support::Clock;
using support::seconds_since;

/// Planning a native run takes a few microseconds, as does waking another thread.
constexpr double brief_seconds = 12e-6;
constexpr double one_thread_seconds = 20e-6;
/// A launch that is shorter, or has fewer items, is not worth starting again.
constexpr double long_seconds = 0.1;
constexpr std::uint64_t min_restarted_items = 4096;
constexpr std::uint64_t max_saved_per_item = 256;
constexpr std::size_t max_programs = 16;

std::uint64_t items_of(const engine::Launch& launch) { return ir::volume(launch.range.global_size); }

} // namespace

NativeTier::NativeTier(const check::Prepared& prepared, const Settings& settings, native::Target target)
    : m_prepared(prepared), m_settings(settings), m_target(std::move(target)),
      m_is_eager(settings.engine == EngineKind::Native), m_holds_undefined(prepared.code.objects.size()) {
    if (!m_is_eager) m_warm_up = 2e-3 + (2e-6 * static_cast<double>(prepared.code.value_types.size()));
}

void NativeTier::prepare(Attempt& attempt) {
    native::Situation& situation = attempt.situation;
    const std::optional<ir::Range> range = native::range_for(m_prepared.code, situation.launch.range, m_target);
    if (!range) return;
    native::Geometry geometry = native::geometry_of(*range, m_holds_undefined);
    auto found = std::ranges::find_if(m_programs, [&](const auto& any) { return any->program().geometry == geometry; });
    if (found == m_programs.end()) {
        if (m_programs.size() == max_programs) return;
        found = m_programs.insert(
            found, std::make_shared<NativeVariants>(m_prepared, std::move(geometry), m_target, m_settings.uses_cache));
    }
    attempt.variants = *found;
    const native::Program& program = attempt.variants->program();
    situation.range = *range;
    situation.inputs = program.inputs_of(situation.launch, *range);
    attempt.key = native::Precedents::key_of(program, situation.launch, situation.inputs);
    situation.precedent = attempt.variants->precedents().find(attempt.key);
    attempt.plan = native::make_plan(program, situation);
}

bool NativeTier::find_code(Attempt& attempt, double running_seconds) {
    if (m_interpreted_seconds + running_seconds < m_warm_up) return false;
    m_warm_up = 0;
    if (!attempt.variants) prepare(attempt);
    if (attempt.plan)
        attempt.choice = attempt.variants->choose(attempt.plan->variant, attempt.situation.inputs, running_seconds,
                                                  m_is_eager, attempt.situation.launch.stop);
    return attempt.choice.code != nullptr;
}

std::optional<Outcome> NativeTier::run(Attempt& attempt, unsigned threads, Control& control) {
    const auto items = static_cast<double>(items_of(attempt.situation.launch));
    std::unique_lock lock(m_mutex);
    if (threads == 0) threads = m_native_per_item * items < one_thread_seconds ? 1 : default_threads();
    lock.unlock();
    native::Precedent learnt{.has_run_natively = true};
    const Clock::time_point start = Clock::now();
    std::optional<Outcome> outcome = run_natively(attempt.variants->program(), attempt.situation, *attempt.plan,
                                                  *attempt.choice.code, threads, control, learnt);
    const double seconds = seconds_since(start);
    lock.lock();
    if (!outcome) {
        spdlog::debug("the native code for {} has bailed out", m_prepared.code.name);
        m_launches_to_skip = (std::uint64_t{1} << std::min(m_bail_outs++, 16U)) - 1;
        return outcome;
    }
    m_bail_outs = 0;
    m_native_per_item = seconds * std::min(threads, 2U) / items;
    if (!attempt.choice.is_best) attempt.variants->add_cost(seconds / 2);
    const std::shared_ptr<const native::Precedent>& precedent = attempt.situation.precedent;
    if (!outcome->is_complete || (precedent && precedent->has_run_natively && learnt.footprints.empty()))
        return outcome;
    learnt.findings = outcome->findings;
    if (precedent) learnt.footprints.insert(precedent->footprints.begin(), precedent->footprints.end());
    attempt.variants->precedents().add(std::move(attempt.key), std::move(learnt));
    return outcome;
}

Outcome NativeTier::interpret_until_ready(Attempt& attempt, unsigned threads, Control& control,
                                          const Interpreter& interpret) {
    const engine::Launch& launch = attempt.situation.launch;
    const std::vector<bool> is_updated = native::updated_buffers(launch.kernel, launch.bindings);
    for (ir::ObjectId id = 0; id < is_updated.size(); ++id)
        if (is_updated[id] && launch.bindings[id].size / max_saved_per_item > items_of(launch)) return interpret({});
    const std::unique_ptr<memory::UndoLog> undo = save_buffers(launch.bindings, is_updated);
    const Clock::time_point start = Clock::now();
    Outcome outcome = interpret([&] {
        const double seconds = seconds_since(start);
        const std::unique_lock lock(m_mutex, std::try_to_lock);
        return lock && seconds > long_seconds / 16 && find_code(attempt, seconds);
    });
    if (!outcome.has_given_way) return outcome;
    if (undo) undo->undo();
    std::optional<Outcome> native = run(attempt, threads, control);
    return native ? std::move(*native) : interpret({});
}

bool NativeTier::note_time(const ir::Range& range, double seconds) {
    const std::uint64_t items = ir::volume(range.global_size);
    const bool is_brief = seconds < brief_seconds && !m_is_eager;
    if (is_brief == (items > m_brief_items)) m_brief_items = is_brief ? items : 0;
    return !is_brief;
}

void NativeTier::learn(Attempt& attempt, const Outcome& outcome, double seconds) {
    const engine::Launch& launch = attempt.situation.launch;
    const std::scoped_lock lock(m_mutex);
    m_interpreted_seconds += seconds;
    m_interpreted_per_item = seconds / static_cast<double>(items_of(launch));
    bool is_proof = outcome.is_complete;
    for (const ir::ObjectId object : outcome.undefined_holders) {
        const ir::Space space = m_prepared.code.objects[object].space;
        is_proof &= m_holds_undefined[object];
        if (space == ir::Space::Local || space == ir::Space::Private) m_holds_undefined[object] = true;
    }
    if (!attempt.variants) return;
    attempt.variants->add_cost(seconds);
    if (is_proof && !attempt.situation.precedent)
        attempt.variants->precedents().add(std::move(attempt.key), {outcome.findings});
}

Outcome NativeTier::launch(const engine::Launch& launch, unsigned threads, Control& control,
                           const Interpreter& interpret) {
    const std::uint64_t items = items_of(launch);
    Attempt attempt{{launch}};
    for (const memory::Binding& binding : launch.bindings)
        attempt.situation.has_undefined.push_back(binding.undefined != nullptr && !binding.undefined->empty());
    std::unique_lock lock(m_mutex);
    const bool is_skipped = m_launches_to_skip != 0;
    m_launches_to_skip -= is_skipped ? 1 : 0;
    const bool has_code = !is_skipped && find_code(attempt, 0);
    const bool may_restart = !is_skipped && !has_code && !m_is_eager && items >= min_restarted_items &&
                             m_interpreted_per_item * static_cast<double>(items) > long_seconds;
    lock.unlock();
    if (has_code)
        if (std::optional<Outcome> outcome = run(attempt, threads, control)) return std::move(*outcome);

    const Clock::time_point start = Clock::now();
    Outcome outcome = may_restart ? interpret_until_ready(attempt, threads, control, interpret) : interpret({});
    if (const double seconds = seconds_since(start); !outcome.is_native && note_time(launch.range, seconds))
        learn(attempt, outcome, seconds);
    return outcome;
}

} // namespace ki::runtime
