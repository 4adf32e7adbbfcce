#include "exec/native/owners.hpp"

#include <algorithm>
#include <atomic>

namespace ki::native {

bool GroupClock::tick() { return !__builtin_add_overflow(m_now, m_step, &m_now); }

bool GroupClock::begin_group() {
    const bool restarts = m_now > UINT32_MAX / 8;
    if (restarts) m_now = 0;
    tick();
    m_settled.fill(m_group_start = m_now);
    m_settled_in_tile = {};
    return restarts;
}

bool GroupClock::pass_barrier(std::uint32_t flags) {
    const bool has_time = tick();
    for (std::uint32_t flag = 0; flag < m_settled.size(); ++flag)
        if ((flags & flag) == flag) m_settled[flag] = m_now;
    return has_time;
}

bool GroupClock::pass_barrier_in_tile(std::uint32_t flags, std::uint32_t tile) {
    const bool has_time = tick();
    if (std::exchange(m_tile, tile) != tile) m_settled_in_tile = {};
    for (std::uint32_t flag = 0; flag < m_settled.size(); ++flag)
        if ((flags & flag) == flag) m_settled_in_tile[flag] = m_now;
    return has_time;
}

std::uint32_t GroupCells::slot_for(std::uint64_t number) const {
    const auto last = static_cast<std::uint32_t>(m_slots.size() - 1);
    auto slot = static_cast<std::uint32_t>((number * 0x9e3779b97f4a7c15U) >> 32U) & last;
    while (m_slots[slot] != 0 && m_lines[m_slots[slot] - 1].number != number) slot = (slot + 1) & last;
    return slot;
}

void GroupCells::find(std::uint64_t number) {
    if (4 * m_lines.size() >= m_slots.size()) {
        m_slots.assign(std::max<std::size_t>(256, 4 * m_slots.size()), 0);
        for (std::uint32_t i = 0; i < m_lines.size(); ++i)
            m_slots[m_lines[i].slot = slot_for(m_lines[i].number)] = i + 1;
    }
    const std::uint32_t slot = slot_for(number);
    if (m_slots[slot] == 0) {
        m_lines.push_back({number, slot});
        m_slots[slot] = static_cast<std::uint32_t>(m_lines.size());
    }
    m_last_number = number;
    m_last = &m_lines[m_slots[slot] - 1];
}

bool GroupCells::end_group() {
    std::uint32_t conflicts = 0;
    for (const Line& line : m_lines) {
        const std::uint32_t before =
            std::atomic_ref(m_shared[line.number]).fetch_or(line.touched, std::memory_order_relaxed);
        conflicts |= (before & (line.touched >> line_size)) | (line.touched & (before >> line_size)) |
                     ((before & line.touched) >> line_size);
        m_slots[line.slot] = 0;
    }
    m_lines.clear();
    m_last_number = UINT64_MAX;
    return conflicts == 0;
}

} // namespace ki::native
