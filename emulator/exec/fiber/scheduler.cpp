#include "exec/fiber/scheduler.hpp"

#include <numeric>

namespace ki::fiber {

Scheduler::Scheduler(const engine::Launch& launch, std::size_t max_keys)
    : Worker(launch, static_cast<std::uint32_t>(ir::volume(launch.range.group_size)), memory::PrivateLayout::ByItem,
             max_keys),
      m_items(ir::volume(launch.range.group_size)) {}

void Scheduler::run_group() {
    const std::uint32_t items = m_group.items();
    m_turns_since_divergence = 0;
    on_meeting(true);
    for (std::uint32_t id = 0; id < items; ++id) m_items[id].is_runnable = true;
    for (const std::uint32_t id : m_padding) m_items[id].is_runnable = false;
    m_order.resize(items);
    std::iota(m_order.begin(), m_order.end(), 0);
    engine::Random random = m_launch.schedule.random_for(m_position);
    for (bool can_run = true; can_run;) {
        if (m_launch.schedule.seed != 0) random.shuffle(m_order);
        for (m_turn = 0; m_turn < items; ++m_turn)
            if (m_items[m_order[m_turn]].is_runnable) run_turn();
        const engine::BackEdge* const back = std::exchange(m_yielded_at, nullptr);
        can_run = back != nullptr;
        if (can_run && m_rendezvous.has_diverged()) ++m_turns_since_divergence;
        const sync::Rendezvous::Release release = m_rendezvous.release();
        for (const std::uint32_t id : release.items) m_items[id].is_runnable = can_run = true;
        if (release.is_whole_group) {
            m_observer.note_group_meeting(*release.barrier);
            on_meeting(false);
        }
        if (back != nullptr && is_deadlocked(*back)) {
            dismiss();
            return;
        }
    }
    m_rendezvous.close(m_log, [this](std::uint32_t a, std::uint32_t b) { return find_parting(a, b); });
    if (m_rendezvous.is_anyone_waiting()) dismiss();
}

void Scheduler::run_turn() {
    Seat& item = m_items[m_order[m_turn]];
    item.is_runnable = false;
    if (item.fiber) {
        item.fiber->resume();
    } else {
        item.fiber = m_fibers.take();
        item.fiber->start([this, id = m_order[m_turn]] { run_item(id); });
    }
    if (std::unique_ptr<Fiber>& last = m_items[m_order[m_turn]].fiber; last->is_idle())
        m_fibers.give_back(std::move(last));
}

bool Scheduler::end_turn(std::uint32_t item, const engine::BackEdge& back) {
    if (should_abandon(m_turns_since_divergence)) {
        m_rendezvous.abandon(item, back.loop);
        return false;
    }
    m_items[item].is_runnable = true;
    m_yielded_at = &back;
    return suspend(item);
}

void Scheduler::dismiss() {
    m_is_dismissed = true;
    for (m_turn = 0; m_turn < m_order.size(); ++m_turn)
        if (const Seat& item = m_items[m_order[m_turn]]; item.fiber && !item.fiber->is_idle()) run_turn();
    m_is_dismissed = false;
}

} // namespace ki::fiber
