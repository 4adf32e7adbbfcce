#include "exec/engine/resident_groups.hpp"

#include <algorithm>

namespace ki::engine {
namespace {

/// A group that runs for long may have changed what a sleeper waits for.
constexpr std::chrono::milliseconds longest_sleep_per_worker(5);

} // namespace

void ResidentGroups::enter() {
    const std::scoped_lock lock(m_mutex);
    ++m_workers;
}

void ResidentGroups::leave() {
    const std::scoped_lock lock(m_mutex);
    --m_workers;
    ++m_epoch;
    keep_going();
}

ResidentGroups::Sleeper& ResidentGroups::earliest() const {
    return *std::ranges::min(m_sleepers, {}, &Sleeper::position);
}

void ResidentGroups::wake(Sleeper& sleeper) {
    std::erase(m_sleepers, &sleeper);
    m_sleeping = m_sleepers.size();
    sleeper.alarm.notify_one();
}

void ResidentGroups::note_group_done() {
    if (!is_anyone_stalled()) return;
    const std::scoped_lock lock(m_mutex);
    if (!m_sleepers.empty()) wake(earliest());
}

void ResidentGroups::keep_going() {
    if (m_sleepers.empty() || m_sleepers.size() < m_workers) return;
    const auto is_out_of_date = [&](const Sleeper* sleeper) { return sleeper->epoch != m_epoch; };
    if (m_may_grow && is_out_of_date(&earliest())) {
        wake(earliest());
    } else if (m_may_grow = m_start_worker(m_workers); m_may_grow) {
        ++m_workers;
    } else if (const auto stale = std::ranges::find_if(m_sleepers, is_out_of_date); stale != m_sleepers.end()) {
        wake(**stale);
    } else {
        m_are_deadlocked = true;
        while (!m_sleepers.empty()) wake(*m_sleepers.back());
    }
}

bool ResidentGroups::stall(std::uint64_t position, std::uint64_t epoch) {
    std::unique_lock lock(m_mutex);
    if (m_are_deadlocked) return true;
    Sleeper self{position, epoch, {}};
    m_sleepers.push_back(&self);
    m_sleeping = m_sleepers.size();
    keep_going();
    self.alarm.wait_for(lock, m_workers * longest_sleep_per_worker,
                        [&] { return std::ranges::count(m_sleepers, &self) == 0; });
    wake(self);
    return m_are_deadlocked;
}

} // namespace ki::engine
