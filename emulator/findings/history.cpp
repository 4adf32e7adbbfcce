#include "findings/history.hpp"

#include <algorithm>

namespace ki::findings {
namespace {

constexpr std::size_t max_meetings = std::size_t{1} << 20U;
constexpr std::size_t max_faults = 4;
/// How many meetings are shown on each side of a moment.
constexpr std::uint64_t context = 2;

void add_group(Spread& spread, std::uint64_t group) {
    spread.groups[group / Spread::word_bits] |= std::uint64_t{1} << (group % Spread::word_bits);
}

} // namespace

void History::note_meeting(const ir::Barrier& barrier, std::uint32_t time) {
    if (barrier.is_shadow) return;
    if (m_meeting_count++ < max_meetings) m_meetings.push_back({&barrier, time});
}

void History::note(LogKey key, std::uint64_t group, std::uint32_t item,
                   const std::function<Finding::Detail()>& describe) {
    Spread& spread = m_spreads[key];
    add_group(spread, group);
    if (key.kind == Kind::DataRace)
        for (const Race race = std::get<Race>(describe()); const Race::Side& side : race.sides)
            add_group(spread, side.group);

    const auto [entry, is_new] = spread.timelines.try_emplace(group / m_part_size);
    Timeline& timeline = entry->second;
    Finding& finding = timeline.finding;
    if (is_new || group < finding.group) {
        timeline = {{describe(), group, item}};
        m_open.push_back(&timeline);
    }
    if (group != finding.group) return;
    if (item < finding.item) finding = {describe(), group, item, finding.count};
    ++finding.count;
    if (timeline.faults.size() < max_faults || timeline.faults.contains(m_meeting_count))
        timeline.faults[m_meeting_count].set(item);
}

/// Only a barrier that is a fence moves the clock, so an access may lie on either side of a collective.
Moment History::moment_at(std::uint32_t time) const {
    const auto same = std::ranges::equal_range(m_meetings, time, {}, &Meeting::time);
    const auto before = static_cast<std::uint64_t>(same.begin() - m_meetings.begin());
    return {before + (!same.empty() && same.front().barrier->is_fence ? 1 : 0),
            same.end() == m_meetings.end() ? m_meeting_count : before + same.size()};
}

Meetings History::meetings_around(std::vector<std::uint64_t> moments) const {
    Meetings meetings{m_meeting_count};
    moments.insert(moments.end(), {0, m_meeting_count});
    for (const std::uint64_t moment : moments)
        for (std::uint64_t number = std::max(moment, context) - context;
             number < std::min<std::uint64_t>(moment + context, m_meetings.size()); ++number)
            meetings.shown[number] = m_meetings[number].barrier;
    return meetings;
}

void History::end_group() {
    for (Timeline* const timeline : m_open) {
        std::vector<std::uint64_t> moments;
        for (const auto& [moment, items] : timeline->faults) moments.push_back(moment);
        if (const auto* race = std::get_if<Race>(&timeline->finding.detail)) {
            for (std::size_t i = 0; i < race->sides.size(); ++i) {
                if (race->sides[i].group != timeline->finding.group) continue;
                const Moment moment = timeline->sides[i] = moment_at(race->sides[i].time);
                moments.insert(moments.end(), {moment.earliest, moment.latest});
            }
        }
        timeline->meetings = meetings_around(std::move(moments));
    }
    m_open.clear();
    m_meetings.clear();
    m_meeting_count = 0;
}

void History::merge(History other) {
    for (auto& [key, theirs] : other.m_spreads) {
        Spread& ours = m_spreads[key];
        for (const auto& [position, word] : theirs.groups) ours.groups[position] |= word;
        for (auto& [part, timeline] : theirs.timelines) {
            const auto [entry, is_new] = ours.timelines.try_emplace(part);
            if (is_new || timeline.finding.group < entry->second.finding.group) entry->second = std::move(timeline);
        }
    }
}

} // namespace ki::findings
