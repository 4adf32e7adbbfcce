// The part of the rendezvous for barriers that name their items: by a mask of lanes, or by a number and a count.
#include "exec/sync/rendezvous.hpp"

#include <bit>

namespace ki::sync {
namespace {

using State = findings::Party::State;

std::vector<std::uint32_t> items_in(std::uint64_t lanes, std::uint32_t first) {
    std::vector<std::uint32_t> items;
    for (; lanes != 0; lanes &= lanes - 1) items.push_back(first + std::countr_zero(lanes));
    return items;
}

bool are_alike(const ir::Barrier& a, const ir::Barrier& b) {
    return &a == &b || std::tie(a.scope, a.name, a.collective, a.type, a.is_shadow, a.is_arrival) ==
                           std::tie(b.scope, b.name, b.collective, b.type, b.is_shadow, b.is_arrival);
}

} // namespace

bool Rendezvous::has_left(std::uint32_t item) const {
    return m_states[item].state != State::Running && m_states[item].state != State::Waiting;
}

std::uint64_t Rendezvous::live_lanes(std::uint32_t first, std::uint32_t end) const {
    std::uint64_t lanes = 0;
    for (std::uint32_t item = first; item < end; ++item) lanes |= std::uint64_t{!has_left(item)} << (item - first);
    return lanes;
}

void Rendezvous::let_go(std::span<const std::uint32_t> items) {
    for (const std::uint32_t item : items) m_states[item] = {};
    m_released.insert(m_released.end(), items.begin(), items.end());
    m_sub_group_waiters -= static_cast<std::uint32_t>(items.size());
}

void Rendezvous::release_masks(std::uint32_t first, std::uint32_t end) {
    const std::uint64_t live = live_lanes(first, end);
    const auto lanes_of = [&](std::uint32_t item) {
        const std::uint64_t named = keys_of(item)[m_states[item].barrier->arguments - 1] & live;
        // A lane that does not name itself has been reported, and waits for nobody.
        const std::uint64_t own = std::uint64_t{1} << (item - first);
        return (named & own) != 0 ? named : own;
    };
    for (std::uint32_t leader = first; leader < end; ++leader) {
        const ir::Barrier* const barrier = m_states[leader].barrier;
        if (barrier == nullptr || barrier->scope != ir::Scope::Mask) continue;
        const std::uint64_t lanes = lanes_of(leader);
        if (first + std::countr_zero(lanes) != leader) continue;
        const std::vector<std::uint32_t> items = items_in(lanes, first);
        const auto is_there = [&](std::uint32_t item) {
            return m_states[item].barrier != nullptr && are_alike(*m_states[item].barrier, *barrier) &&
                   lanes_of(item) == lanes;
        };
        if (!std::ranges::all_of(items, is_there)) continue;
        if (barrier->collective != ir::Collective::None) sync::exchange(*barrier, items, first, exchange());
        if (barrier->is_fence) m_listener.note_masked_meeting(*barrier, items, lanes == live);
        let_go(items);
    }
}

void Rendezvous::arrive_at_named(std::uint32_t first, std::uint32_t end) {
    const auto is_named = [](const ItemState& place) {
        return place.barrier != nullptr && place.barrier->scope == ir::Scope::Named;
    };
    if (std::none_of(m_states.begin() + first, m_states.begin() + end, is_named)) return;
    if (m_named.empty()) {
        m_named.resize(ir::named_barriers);
        m_has_arrived.assign((m_items / m_range.sub_group_size) + 1, false);
    }
    const std::vector<std::uint32_t> items = items_in(live_lanes(first, end), first);
    const auto is_there = [&](std::uint32_t item) {
        return is_named(m_states[item]) && are_alike(*m_states[item].barrier, *m_states[items[0]].barrier) &&
               std::ranges::equal(keys_of(item), keys_of(items[0]));
    };
    if (m_has_arrived[first / m_range.sub_group_size] || !std::ranges::all_of(items, is_there)) return;
    const std::uint32_t number = keys_of(items[0])[1] % ir::named_barriers;
    Named& named = m_named[number];
    // With another count, the sub-group stays where it is, and is reported.
    if (named.sub_groups != 0 && named.count != keys_of(items[0])[2]) return;
    named.count = keys_of(items[0])[2];
    ++named.sub_groups;
    m_listener.note_arrival(number, items);
    if (m_states[items[0]].barrier->is_arrival) {
        let_go(items);
    } else {
        m_has_arrived[first / m_range.sub_group_size] = true;
        named.waiting.insert(named.waiting.end(), items.begin(), items.end());
    }
    release_named(number);
}

void Rendezvous::release_named(std::uint32_t number) {
    Named& named = m_named[number];
    const bool is_complete = named.count == 0 ? named.waiting.size() == m_expected
                                              : named.sub_groups * m_range.sub_group_size >= named.count;
    if (named.sub_groups == 0 || !is_complete) return;
    m_listener.note_departure(number, named.waiting);
    for (const std::uint32_t item : named.waiting) m_has_arrived[item / m_range.sub_group_size] = false;
    let_go(named.waiting);
    named = {};
}

} // namespace ki::sync
