#include "exec/sync/rendezvous.hpp"

#include <algorithm>

namespace ki::sync {
namespace {

using State = findings::Party::State;

/// After this many turns, a collective of the active items stops waiting for those that are still in a loop.
constexpr unsigned max_stalls = 64;

} // namespace

Rendezvous::Rendezvous(const ir::Range& range, ir::SyncRules rules, std::uint32_t capacity, std::size_t max_keys,
                       MeetingListener& listener)
    : m_range(range), m_rules(rules), m_listener(listener), m_stride(max_keys), m_states(capacity),
      m_keys(max_keys * capacity) {}

void Rendezvous::open(std::uint32_t items, std::span<const std::uint32_t> padding) {
    if (!std::exchange(m_is_untouched, padding.empty())) std::ranges::fill(m_states, ItemState{});
    const bool is_masked = m_range.problem.padding == ir::Padding::Masked;
    for (const std::uint32_t item : padding) m_states[item].state = is_masked ? State::Masked : State::Padding;
    m_items = items;
    m_expected = items - (is_masked || m_rules.exits_arrive ? static_cast<std::uint32_t>(padding.size()) : 0);
    m_group_waiters = m_sub_group_waiters = m_stalls = 0;
    m_disagrees = !is_masked && !m_rules.exits_arrive && !padding.empty();
    m_named.clear();
    m_is_abandoned = false;
}

void Rendezvous::leave(std::uint32_t item, const ir::Terminator& exit) {
    m_is_untouched = false;
    m_states[item] = {exit.kind == ir::Terminator::Kind::End ? State::Ended : State::Returned, exit.site};
    if (m_rules.exits_arrive) --m_expected;
    else m_disagrees = true;
}

void Rendezvous::abandon(std::uint32_t item, ir::SiteId loop) {
    m_is_untouched = false;
    m_states[item] = {State::Running, loop};
    m_is_abandoned = true;
}

bool Rendezvous::is_anyone_waiting_for_a_while() const {
    return is_sub_group_waiting() && std::ranges::any_of(m_states, [](const ItemState& place) {
               return place.barrier != nullptr && place.barrier->scope == ir::Scope::ActiveItems;
           });
}

std::span<const std::uint32_t> Rendezvous::keys_of(std::uint32_t item) const {
    const ir::Barrier* barrier = m_states[item].barrier;
    return std::span(m_keys).subspan(item * m_stride, barrier == nullptr ? 0 : barrier->keys());
}

bool Rendezvous::are_together(std::uint32_t a, std::uint32_t b) const {
    const ItemState& first = m_states[a];
    return first.state == m_states[b].state && first.site == m_states[b].site && waits_at(b, first.barrier, keys_of(a));
}

/// Of two waiting items, in lock-step order. A kernel's barriers lie in the order of their blocks.
bool Rendezvous::is_before(std::uint32_t a, std::uint32_t b) const {
    const ir::Barrier& first = *m_states[a].barrier;
    const ir::Barrier& second = *m_states[b].barrier;
    const std::size_t depth = std::min(first.loops.size(), second.loops.size());
    for (std::size_t i = 0; i < depth && first.loops[i] == second.loops[i]; ++i) {
        const std::uint32_t own = keys_of(a)[first.arguments + i];
        const std::uint32_t other = keys_of(b)[second.arguments + i];
        if (own != other) return own < other;
    }
    return &first < &second;
}

/// Releases the items of a scope that are together with `leader`.
void Rendezvous::release_with(std::uint32_t leader, std::uint32_t first, std::uint32_t end) {
    const ir::Barrier& barrier = *m_states[leader].barrier;
    const std::size_t before = m_released.size();
    m_released.resize(before + end - first);
    std::uint32_t* next = m_released.data() + before;
    const bool takes_all = barrier.scope != ir::Scope::ActiveItems;
    for (std::uint32_t item = first; item < end; ++item)
        if (takes_all ? m_states[item].barrier != nullptr : are_together(leader, item)) *next++ = item;
    m_released.resize(static_cast<std::size_t>(next - m_released.data()));
    const auto items = std::span(m_released).subspan(before);
    if (barrier.collective != ir::Collective::None) sync::exchange(barrier, items, first, exchange());
    if (barrier.is_fence) m_listener.note_meeting(barrier, keys_of(leader)[0], leader);
    for (const std::uint32_t item : items) m_states[item] = {};
    (barrier.scope == ir::Scope::Group ? m_group_waiters : m_sub_group_waiters) -=
        static_cast<std::uint32_t>(items.size());
}

void Rendezvous::release_sub_group(std::uint32_t first, std::uint32_t end) {
    std::uint32_t leader = ir::none;
    std::uint32_t earliest_optional = ir::none;
    bool have_met = true;
    bool is_anyone_running = false;
    for (std::uint32_t item = first; item < end; ++item) {
        const ItemState& place = m_states[item];
        if (place.state == State::Masked || (m_rules.exits_arrive && has_left(item))) continue;
        leader = std::min(leader, item);
        have_met = have_met && place.barrier != nullptr && place.barrier->scope != ir::Scope::Group &&
                   place.barrier->scope < ir::Scope::Mask && are_together(leader, item);
        is_anyone_running |= place.state == State::Running;
        if (place.barrier != nullptr && place.barrier->scope == ir::Scope::ActiveItems &&
            (earliest_optional == ir::none || is_before(item, earliest_optional)))
            earliest_optional = item;
    }
    if (have_met && leader != ir::none) release_with(leader, first, end);
    // No other item can still come to the earliest one.
    else if (earliest_optional != ir::none && (!is_anyone_running || m_stalls > max_stalls))
        release_with(earliest_optional, first, end);
}

Rendezvous::Release Rendezvous::release() {
    m_released.clear();
    if (m_group_waiters == m_expected && m_expected != 0 && !m_disagrees) {
        const ir::Barrier* const barrier = m_states[m_first_waiter].barrier;
        release_with(m_first_waiter, 0, m_items);
        return {m_released, true, barrier};
    }
    const std::uint32_t size = m_range.sub_group_size;
    for (std::uint32_t first = 0; m_sub_group_waiters > 0 && first < m_items; first += size) {
        const std::uint32_t end = std::min(first + size, m_items);
        // Only a language in which exits arrive has masks and named barriers. Lanes that they release may yet come to
        // a collective of the active items.
        const std::size_t before = m_released.size();
        if (m_rules.exits_arrive) release_masks(first, end);
        if (m_rules.exits_arrive) arrive_at_named(first, end);
        if (m_released.size() == before) release_sub_group(first, end);
    }
    // A sub-group may have left that others wait for.
    for (std::uint32_t number = 0; number < m_named.size(); ++number) release_named(number);
    m_stalls = m_released.empty() && m_sub_group_waiters > 0 ? m_stalls + 1 : 0;
    return {m_released, false};
}

} // namespace ki::sync
