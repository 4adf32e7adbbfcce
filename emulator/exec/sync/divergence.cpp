// The part of the rendezvous that describes a group whose items did not meet.
#include "exec/sync/rendezvous.hpp"

#include <algorithm>
#include <tuple>

namespace ki::sync {
namespace {

using findings::Party;
using State = Party::State;

std::vector<findings::Parting> partings(const std::vector<Party>& parties, const PartingFinder& find_parting) {
    std::vector<findings::Parting> found;
    const Party& first = parties[0];
    for (const Party& party : parties) {
        // Items that differ in their flags alone came the same way.
        if (party.barrier == first.barrier && party.iterations == first.iterations) continue;
        for (const std::uint32_t item : party.items) {
            const std::optional<Decision> decision = find_parting(first.items[0], item);
            if (!decision) continue;
            const bool is_switch = decision->branch->kind == ir::Terminator::Kind::Case;
            const findings::Parting parting{decision->branch->site, is_switch, !is_switch && decision->outcome};
            auto same = std::ranges::find_if(found, [&](const findings::Parting& other) {
                return other.site == parting.site && other.outcome == parting.outcome;
            });
            if (same == found.end()) same = found.insert(same, parting);
            same->items.push_back(item);
        }
    }
    for (findings::Parting& parting : found) std::ranges::sort(parting.items);
    return found;
}

} // namespace

std::vector<Party> Rendezvous::parties(std::uint32_t first, std::uint32_t end) const {
    std::vector<Party> found;
    for (std::uint32_t item = first; item < end; ++item) {
        const ItemState& place = m_states[item];
        if (place.state == State::Masked || (m_rules.exits_arrive && has_left(item))) continue;
        auto party =
            std::ranges::find_if(found, [&](const Party& other) { return are_together(other.items[0], item); });
        if (party == found.end()) {
            party = found.insert(party, {place.state, place.site, place.barrier});
            if (place.barrier != nullptr) {
                const std::span keys = keys_of(item);
                party->arguments.assign(keys.begin(), keys.begin() + place.barrier->arguments);
                party->iterations.assign(keys.begin() + place.barrier->arguments, keys.end());
            }
        }
        party->items.push_back(item);
    }
    std::ranges::stable_sort(found, {}, [](const Party& party) {
        return std::tuple(party.state, party.barrier != nullptr && party.barrier->scope == ir::Scope::Group,
                          party.site);
    });
    return found;
}

/// The earliest barrier that items wait at, and the earliest other place that items are in.
findings::LogKey Rendezvous::cause(std::uint32_t first, std::uint32_t end) const {
    findings::LogKey cause{.kind = findings::Kind::BarrierDivergence};
    const auto places = std::span(m_states).subspan(first, end - first);
    for (const ItemState& place : places)
        if (place.state == State::Waiting) cause.site = std::min(cause.site, place.site);
    for (const ItemState& place : places)
        if (place.site != cause.site) cause.other = std::min(cause.other, place.site);
    return cause;
}

void Rendezvous::close(findings::Log& log, const PartingFinder& find_parting) const {
    if (m_is_abandoned && !has_diverged()) {
        log.note_interruption(parties(0, m_items));
        return;
    }
    if (!is_anyone_waiting()) return;
    // A sub-group that is stuck is also why the group does not meet.
    std::uint32_t first = 0;
    std::uint32_t end = m_items;
    if (m_sub_group_waiters > 0 && !m_is_abandoned) {
        while (m_states[first].barrier == nullptr || m_states[first].barrier->scope == ir::Scope::Group) ++first;
        const bool is_named = m_states[first].barrier->scope == ir::Scope::Named;
        first -= is_named ? first : first % m_range.sub_group_size;
        if (!is_named) end = std::min(first + m_range.sub_group_size, m_items);
    }
    log.note(cause(first, end), 0, [&] {
        findings::Divergence divergence{parties(first, end)};
        divergence.partings = partings(divergence.parties, find_parting);
        for (Party& party : divergence.parties)
            if (party.state == State::Returned || party.state == State::Ended) log.recall_prints(party);
        return divergence;
    });
}

} // namespace ki::sync
