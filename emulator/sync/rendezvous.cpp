#include "sync/rendezvous.hpp"

#include <algorithm>
#include <tuple>

namespace ki::sync {
namespace {

using report::Party;
using State = Party::State;

std::vector<report::Parting> partings(const std::vector<Party>& parties, const PartingFinder& find_parting) {
    std::vector<report::Parting> found;
    const Party& first = parties[0];
    for (const Party& party : parties) {
        // Items that differ in their flags alone came the same way.
        if (party.barrier == first.barrier && party.iterations == first.iterations) continue;
        for (const std::uint32_t item : party.items) {
            const std::optional<Decision> decision = find_parting(first.items[0], item);
            if (!decision) continue;
            const bool is_switch = decision->branch->kind == ir::Terminator::Kind::Case;
            const report::Parting parting{decision->branch->site, is_switch, !is_switch && decision->outcome};
            auto same = std::ranges::find_if(found, [&](const report::Parting& other) {
                return other.site == parting.site && other.outcome == parting.outcome;
            });
            if (same == found.end()) same = found.insert(same, parting);
            same->items.push_back(item);
        }
    }
    for (report::Parting& parting : found) std::ranges::sort(parting.items);
    return found;
}

} // namespace

Rendezvous::Rendezvous(const ir::Kernel& kernel, std::uint32_t capacity) : m_kernel(kernel), m_places(capacity) {
    for (const ir::Barrier& barrier : kernel.barriers) m_stride = std::max(m_stride, 1 + barrier.loops.size());
    m_operands.resize(m_stride * capacity);
}

void Rendezvous::open(std::uint32_t items) {
    m_items = items;
    m_waiting = 0;
    m_disagrees = false;
    m_is_abandoned = false;
}

void Rendezvous::wait(std::uint32_t item, const ir::Instruction& barrier, std::span<const std::uint32_t> operands) {
    m_places[item] = {State::Waiting, barrier.site, barrier.detail};
    for (std::size_t i = 0; i < operands.size(); ++i) m_operands[(item * m_stride) + i] = operands[i];
    if (m_waiting++ == 0) m_first_waiting = item;
    else if (!are_together(item, m_first_waiting)) m_disagrees = true;
}

void Rendezvous::leave(std::uint32_t item, const ir::Terminator& exit) {
    m_places[item] = {exit.kind == ir::Terminator::Kind::End ? State::Ended : State::Returned, exit.site};
    m_disagrees = true;
}

void Rendezvous::abandon(std::uint32_t item, ir::SiteId loop) {
    m_places[item] = {State::Running, loop};
    m_is_abandoned = true;
}

std::span<const std::uint32_t> Rendezvous::operands_of(std::uint32_t item) const {
    const std::uint32_t barrier = m_places[item].barrier;
    return std::span(m_operands)
        .subspan(item * m_stride, barrier == ir::none ? 0 : 1 + m_kernel.barriers[barrier].loops.size());
}

bool Rendezvous::are_together(std::uint32_t a, std::uint32_t b) const {
    const Place& first = m_places[a];
    const Place& second = m_places[b];
    return first.state == second.state && first.site == second.site && first.barrier == second.barrier &&
           std::ranges::equal(operands_of(a), operands_of(b));
}

std::vector<Party> Rendezvous::parties() const {
    std::vector<Party> found;
    for (std::uint32_t item = 0; item < m_items; ++item) {
        auto party =
            std::ranges::find_if(found, [&](const Party& other) { return are_together(other.items[0], item); });
        if (party == found.end()) {
            party = found.insert(party, {m_places[item].state, m_places[item].site, m_places[item].barrier});
            if (const auto operands = operands_of(item); !operands.empty()) {
                party->flags = operands[0];
                party->iterations.assign(operands.begin() + 1, operands.end());
            }
        }
        party->items.push_back(item);
    }
    std::ranges::stable_sort(found, {}, [](const Party& party) { return std::tuple(party.state, party.site); });
    return found;
}

/// The earliest barrier that items wait at, and the earliest other place that items are in.
report::Cause Rendezvous::cause() const {
    report::Cause cause{.kind = report::Cause::Kind::Divergence};
    for (const Place& place : std::span(m_places).first(m_items))
        if (place.state == State::Waiting) cause.site = std::min(cause.site, place.site);
    for (const Place& place : std::span(m_places).first(m_items))
        if (place.site != cause.site) cause.other = std::min(cause.other, place.site);
    return cause;
}

void Rendezvous::close(report::Log& log, const PartingFinder& find_parting) const {
    if (has_diverged()) {
        log.note(cause(), 0, [&] {
            report::Divergence divergence{parties()};
            divergence.partings = partings(divergence.parties, find_parting);
            return divergence;
        });
    } else if (m_is_abandoned) {
        log.note_interruption(parties());
    }
}

} // namespace ki::sync
