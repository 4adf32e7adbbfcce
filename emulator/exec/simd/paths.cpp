// Lanes that fall out of lock step: at a barrier that not all reach together, or at the end of a turn.
#include "exec/simd/interpreter.hpp"

#include <algorithm>
#include <ranges>

namespace ki::simd {

void Interpreter::suspend() {
    const std::vector<ir::SlotClass>& classes = m_plan.slots.classes;
    if (!m_saved_registers) m_saved_registers.emplace(classes, m_capacity);
    const bool is_none_suspended = m_yielded.empty() && !m_rendezvous.is_anyone_waiting();
    for (std::size_t slot = m_launch.presets.size(); slot < classes.size(); ++slot) {
        Register& value = m_registers[slot];
        // A load that stayed in place has been used up by now.
        if (value.shape == Varying && value.lanes != value.storage) continue;
        if (is_none_suspended) m_shaper.copy(m_saved_registers->data()[slot], value, classes[slot], m_extent);
        else m_shaper.merge(m_saved_registers->data()[slot], value, classes[slot], m_active, m_extent);
    }
}

/// Queues suspended lanes as a few paths, to which they go at random.
void Interpreter::deal(const Step* step, const Mask& lanes) {
    std::array<Mask, 4> hands{};
    m_geometry.for_each_lane(lanes, [&](std::uint32_t lane) { toggle(hands.at(m_random.below(hands.size())), lane); });
    for (const Mask& hand : hands)
        if (hand != Mask{}) m_yielded.push_back({step, hand});
}

void Interpreter::restore(const Mask& lanes) {
    activate(lanes);
    const std::vector<ir::SlotClass>& classes = m_plan.slots.classes;
    for (std::size_t slot = m_launch.presets.size(); slot < classes.size(); ++slot)
        m_shaper.copy(m_registers[slot], m_saved_registers->data()[slot], classes[slot], m_extent);
}

const Step* Interpreter::wait(const Step* step) {
    suspend();
    const ir::Instruction& instruction = *step->instruction;
    const ir::Barrier& barrier = m_launch.kernel.barriers[instruction.detail];
    if (barrier.collective != ir::Collective::None) offer(instruction, barrier);
    std::vector<std::uint32_t> keys(barrier.keys());
    m_geometry.for_each_lane(m_active, [&](std::uint32_t lane) {
        for (std::size_t i = 0; i < keys.size(); ++i)
            keys[i] = static_cast<std::uint32_t>(m_shaper.lane(operand(instruction, i), false, lane));
        m_rendezvous.wait(lane, barrier, keys);
    });
    auto same = std::ranges::find(m_waiting, step, &Path::step);
    if (same == m_waiting.end()) same = m_waiting.insert(same, {step, {}});
    for (std::uint32_t word = 0; word < m_geometry.words(); ++word) same->lanes[word] |= m_active[word];
    return next_path();
}

/// Queues the waiting lanes that have met.
void Interpreter::release() {
    report_exits();
    const sync::Rendezvous::Release release = m_rendezvous.release();
    if (release.is_whole_group) on_meeting(*release.barrier);
    for (Path& waiting : m_waiting) {
        Mask lanes{};
        for (const std::uint32_t lane : release.items) {
            if (!contains(waiting.lanes, lane)) continue;
            toggle(waiting.lanes, lane);
            toggle(lanes, lane);
        }
        if (lanes == Mask{}) continue;
        if (m_is_shuffled) deal(waiting.step + 1, lanes);
        else m_yielded.push_back({waiting.step + 1, lanes});
        if (m_is_shuffled && release.is_whole_group) {
            m_meeting_block = m_plan.block_of(waiting.step);
            for (engine::BranchHistory& history : m_branch_histories) history.clear();
        }
        if (waiting.step->instruction->results.empty()) continue;
        const ir::SlotClass kind = m_plan.slots.classes[waiting.step->result];
        Register results{.lanes = m_scratch.values.data(), .shape = Varying};
        take_results(m_scratch.values.data(), kind == ir::SlotClass::Wide, lanes);
        m_shaper.merge(m_saved_registers->data()[waiting.step->result], results, kind, lanes, m_geometry.whole());
    }
    std::erase_if(m_waiting, [](const Path& path) { return path.lanes == Mask{}; });
}

/// Lanes that go on ahead of a loop would count as divergent in a profile. So where no loop can be waiting for them,
/// they are held back for much longer.
bool Interpreter::keeps_lock_step() {
    constexpr unsigned max_turns_kept = 1024;
    if (m_launch.profile == nullptr || m_launch.waits != nullptr || m_launch.schedule.may_groups_wait ||
        m_is_shuffled || !m_yielded.empty() || m_rendezvous.is_anyone_waiting())
        return false;
    return ++m_turns_kept < max_turns_kept;
}

const Step* Interpreter::end_turn(const ControlPlan& control) {
    m_has_ended_turn = true;
    if (m_observer.is_probing())
        m_geometry.for_each_lane(m_active, [&](std::uint32_t lane) {
            note_lap(lane, control.back, [&](ir::ValueId id) { return lane_of(id, lane); });
        });
    release();
    if (is_deadlocked(control.back)) {
        m_parked.clear();
        m_yielded.clear();
        return nullptr;
    }
    m_turn = m_observer.is_probing() ? 0 : engine::turn_length;
    if (m_rendezvous.has_diverged()) ++m_turns_since_divergence;
    if (should_abandon(m_turns_since_divergence)) {
        m_geometry.for_each_lane(m_active, [&](std::uint32_t lane) { m_rendezvous.abandon(lane, control.back.loop); });
        return next_path();
    }
    if ((m_parked.empty() && m_yielded.empty()) || keeps_lock_step()) return control.edges[0].target;
    if (check::LockStep* const checker = m_observer.lock_step(); checker != nullptr && !m_parked.empty()) {
        std::vector<std::uint32_t> behind;
        std::vector<std::uint32_t> ahead;
        m_geometry.for_each_lane(m_active, [&](std::uint32_t lane) { behind.push_back(lane); });
        for (const Path& path : m_parked)
            m_geometry.for_each_lane(path.lanes, [&](std::uint32_t lane) { ahead.push_back(lane); });
        checker->note_parting(behind, ahead);
    }
    suspend();
    m_yielded.push_back({control.edges[0].target, m_active});
    return next_path();
}

void Interpreter::report_exits() {
    for (const Exit& exit : m_exits)
        m_geometry.for_each_lane(exit.lanes, [&](std::uint32_t lane) { m_rendezvous.leave(lane, *exit.terminator); });
    m_exits.clear();
}

const Step* Interpreter::next_suspended() {
    if (!m_waiting.empty()) release();
    if (!m_yielded.empty()) {
        const Step* step = m_yielded.front().step;
        restore(m_yielded.front().lanes);
        m_yielded.pop_front();
        return step;
    }
    if (m_rendezvous.is_anyone_waiting() || m_rendezvous.is_abandoned()) {
        report_exits();
        m_rendezvous.close(m_log, [this](std::uint32_t a, std::uint32_t b) { return find_parting(a, b); });
    }
    return nullptr;
}

std::optional<sync::Decision> Interpreter::find_parting(std::uint32_t a, std::uint32_t b) const {
    if (m_is_shuffled)
        return engine::BranchHistory::parting(m_launch.kernel, m_meeting_block, m_branch_histories[a],
                                              m_branch_histories[b]);
    for (const Split& split : std::views::reverse(m_splits))
        for (const unsigned edge : {0U, 1U})
            if (contains(split.lanes[edge], b) && contains(split.lanes[1 - edge], a))
                return sync::Decision{split.branch, edge == 0};
    return std::nullopt;
}

} // namespace ki::simd
