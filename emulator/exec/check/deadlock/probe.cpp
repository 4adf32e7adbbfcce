#include "exec/check/deadlock/probe.hpp"

#include <algorithm>

namespace ki::check {
namespace {

constexpr std::uint64_t first_probe = 64;
/// Probing lasts for this many iterations, and for this share of those so far.
constexpr std::uint64_t min_probe = 64;
constexpr std::uint64_t probe_share = 256;
/// A second repetition gives items that share values in the loop the time to hear from each other.
constexpr unsigned needed_repeats = 2;

} // namespace

void Probe::begin_group() {
    m_is_on = false;
    m_laps = 0;
    m_next_start = first_probe;
    m_changes.clear();
}

bool Probe::note_turn(ir::BlockId loop, std::uint64_t laps) {
    if (!m_waits.is_in_waiting_loop(loop)) return false;
    m_laps += laps;
    if (m_laps < m_next_start) return false;
    m_next_start = 2 * m_laps;
    start();
    return true;
}

void Probe::start() {
    m_is_on = true;
    m_depends_on_other_groups = false;
    m_items.resize(m_capacity);
    for (Item& item : m_items) {
        item.visits.clear();
        item.laps = 0;
    }
}

void Probe::note_lap(std::uint32_t id, ir::BlockId loop, ir::SiteId site, std::uint64_t state) {
    Item& item = m_items[id];
    if (++item.laps > min_probe + (m_laps / probe_share)) stop();
    std::erase_if(item.visits, [&](const Visit& visit) { return !m_waits.loops().contains(visit.loop, loop); });
    if (m_waits.state_of(loop) == nullptr) return;
    const auto visit = std::ranges::find(item.visits, loop, &Visit::loop);
    if (visit != item.visits.end()) {
        if (visit->state == state) ++visit->repeats;
        return;
    }
    if (item.visits.empty()) item.poll = {};
    item.visits.push_back({loop, site, state});
}

void Probe::note_poll(std::uint32_t item, ir::SiteId site, ir::ObjectId object, std::uint64_t offset) {
    m_items[item].poll = std::min(m_items[item].poll, {site, object, offset});
    m_depends_on_other_groups |= m_waits.can_other_groups_change(object);
}

void Probe::note_change(std::uint32_t item, ir::ObjectId object, std::uint64_t offset) {
    stop();

    m_changes.resize(remembered_changes);
    m_changes[slot_of(object, offset)] = {object, offset, item};
}

const Probe::Visit* Probe::stuck_in(std::uint32_t item) const {
    const std::vector<Visit>& visits = m_items[item].visits;
    const auto found = std::ranges::find_if(visits, [](const Visit& visit) { return visit.repeats >= needed_repeats; });
    return found == visits.end() ? nullptr : &*found;
}

bool Probe::is_group_stuck(std::uint32_t items, const std::function<State(std::uint32_t)>& state_of) {
    bool is_anyone_stuck = false;
    for (std::uint32_t item = 0; item < items; ++item) {
        const State state = state_of(item);
        if (state != State::Running && state != State::Waiting) m_items[item].visits.clear();
        else if (stuck_in(item) != nullptr) is_anyone_stuck = true;
        else if (state == State::Running || m_items[item].laps > 0) return false;
    }
    // A group that is freed from outside may wait again soon.
    if (is_anyone_stuck) std::tie(m_laps, m_next_start) = std::pair(0, first_probe);
    return is_anyone_stuck;
}

std::optional<ir::SiteId> Probe::loop_of(std::uint32_t item) const {
    const Visit* visit = stuck_in(item);
    return visit == nullptr ? std::nullopt : std::optional(visit->site);
}

std::vector<findings::Deadlock::Wait> Probe::waits(std::uint32_t items) const {
    std::map<Poll, findings::Deadlock::Wait> by_place;
    for (std::uint32_t item = 0; item < items; ++item) {
        const Visit* visit = stuck_in(item);
        const Poll& poll = m_items[item].poll;
        if (visit == nullptr || poll.object == ir::none) continue;
        const auto [entry, is_new] =
            by_place.try_emplace(poll, findings::Deadlock::Wait{{}, poll.site, poll.object, poll.offset});
        entry->second.items.push_back(item);
        if (!is_new) continue;
        entry->second.writer = m_waits.find_writer(poll.object, visit->loop);
        if (m_changes.empty()) continue;
        const Change& change = m_changes[slot_of(poll.object, poll.offset)];
        if (change.object == poll.object && change.offset == poll.offset) entry->second.holder = change.item;
    }
    std::vector<findings::Deadlock::Wait> waits;
    for (auto& [place, wait] : by_place) waits.push_back(std::move(wait));
    return waits;
}

} // namespace ki::check
