#include "exec/check/deadlock/lock_step.hpp"

#include <bitset>

namespace ki::check {
namespace {

/// An item spins once it has read the same value again so often. A whole turn has room for more.
constexpr std::uint32_t repeats_of_a_spin = 3;
constexpr std::size_t max_polled_cells = 64;

} // namespace

void LockStep::reset() {
    if (!std::exchange(m_is_reset, true)) std::ranges::fill(m_items, Item{});
}

void LockStep::note_poll(std::uint32_t id, ir::SiteId site, Cell cell, std::uint64_t value) {
    m_is_reset = false;
    Item& item = m_items[id];
    const auto known = std::ranges::find(item.polls, cell, &Poll::cell);
    if (known != item.polls.end() && known->value == value) {
        known->site = site;
        ++item.repeats;
        return;
    }
    if (known != item.polls.end()) item.polls.erase(known);
    else if (item.polls.size() == max_polled_cells) item.polls.erase(item.polls.begin());
    item.polls.push_back({cell, value, site});
    item.repeats = 0;
    if (item.place == Place::BehindSpinning) item.place = Place::Behind;
}

void LockStep::note_change(std::uint32_t id, ir::SiteId site, Cell cell) {
    m_items[id].repeats = 0;
    if (m_items[id].place != Place::Ahead) return;
    findings::Deadlock::Wait wait{{}, ir::none, cell.object, cell.offset, site, id};
    for (std::uint32_t other = first_beside(id); other < m_items.size() && first_beside(other) <= id; ++other) {
        Item& item = m_items[other];
        const auto poll = std::ranges::find(item.polls, cell, &Poll::cell);
        if (item.place != Place::BehindSpinning || poll == item.polls.end()) continue;
        item.place = Place::Behind;
        wait.items.push_back(other);
        wait.site = std::min(wait.site, poll->site);
    }
    if (wait.items.empty()) return;
    m_log.note({wait.site, findings::Kind::NoForwardProgress}, wait.items[0],
               [&] { return findings::Deadlock{.waits = {wait}, .lack = findings::Deadlock::Lack::IndependentLanes}; });
}

void LockStep::note_parting(std::span<const std::uint32_t> behind, std::span<const std::uint32_t> ahead) {
    m_is_reset = false;
    // Each is by the first item of a sub-group.
    std::bitset<ir::max_group_size> has_behind;
    std::bitset<ir::max_group_size> parts;
    for (const std::uint32_t id : behind) has_behind[first_beside(id)] = true;
    for (const std::uint32_t id : ahead) parts[first_beside(id)] = has_behind[first_beside(id)];
    for (std::uint32_t id = 0; id < m_items.size(); ++id)
        if (m_items[id].place != Place::InStep) parts[first_beside(id)] = false;
    for (const std::uint32_t id : ahead)
        if (parts[first_beside(id)]) m_items[id].place = Place::Ahead;
    for (const std::uint32_t id : behind)
        if (parts[first_beside(id)])
            m_items[id].place = m_items[id].repeats >= repeats_of_a_spin ? Place::BehindSpinning : Place::Behind;
}

} // namespace ki::check
