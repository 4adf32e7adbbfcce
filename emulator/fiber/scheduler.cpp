#include "fiber/scheduler.hpp"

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
    for (bool can_run = true; can_run;) {
        can_run = false;
        for (std::uint32_t id = 0; id < items; ++id) {
            if (m_items[id].is_runnable) run_turn(id);
            can_run |= m_items[id].is_runnable;
        }
        if (can_run && m_rendezvous.has_diverged()) ++m_turns_since_divergence;
        const sync::Rendezvous::Release release = m_rendezvous.release();
        for (const std::uint32_t id : release.items) m_items[id].is_runnable = can_run = true;
        if (release.is_whole_group) {
            m_log.flush_prints();
            on_meeting(false);
        }
    }
    m_rendezvous.close(m_log, [this](std::uint32_t a, std::uint32_t b) { return find_parting(a, b); });
    if (m_rendezvous.is_anyone_waiting()) dismiss();
}

void Scheduler::run_turn(std::uint32_t id) {
    Item& item = m_items[id];
    item.is_runnable = false;
    if (item.fiber) {
        item.fiber->resume();
    } else {
        item.fiber = m_fibers.take();
        item.fiber->start([this, id] { run_item(id); });
    }
    if (item.fiber->is_idle()) m_fibers.give_back(std::move(item.fiber));
}

bool Scheduler::end_turn(std::uint32_t item, ir::SiteId loop) {
    if (should_abandon(m_turns_since_divergence)) {
        m_rendezvous.abandon(item, loop);
        return false;
    }
    m_items[item].is_runnable = true;
    return suspend(item);
}

void Scheduler::dismiss() {
    m_is_dismissed = true;
    for (std::uint32_t id = 0; id < m_items.size(); ++id)
        if (m_items[id].fiber && !m_items[id].fiber->is_idle()) run_turn(id);
    m_is_dismissed = false;
}

} // namespace ki::fiber
