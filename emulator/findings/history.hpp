// What a launch that keeps a history records for the page: which groups each cause is in, and when it occurs in some of
// them.
#pragma once

#include "findings/log.hpp"

#include <bitset>

namespace ki::findings {

/// A moment in a group's run, known as far as that the group had met between so many times.
struct Moment {
    std::uint64_t earliest = 0;
    std::uint64_t latest = 0;
};

/// One cause in one group.
struct Timeline {
    Finding finding;
    Meetings meetings;
    /// The items at fault, by the meetings before. Only the first few entries are kept.
    std::map<std::uint64_t, std::bitset<ir::max_group_size>> faults;
    std::array<Moment, 2> sides; ///< Of a race; meaningless for a side in another group.
};

struct Spread {
    /// The launch's groups are cut into this many parts, and the first affected group of each has a timeline.
    static constexpr std::uint64_t parts = 32;
    static constexpr unsigned word_bits = 64;

    std::map<std::uint64_t, std::uint64_t> groups; ///< A bit for each, in words by their position.
    std::map<std::uint64_t, Timeline> timelines; ///< By part.
};

class History {
public:
    explicit History(std::uint64_t groups)
        : m_part_size((groups / Spread::parts) + (groups % Spread::parts != 0 ? 1 : 0)) {}

    /// The whole group has met. `time` is the race checker's.
    void note_meeting(const ir::Barrier& barrier, std::uint32_t time);
    void note(LogKey key, std::uint64_t group, std::uint32_t item, const std::function<Finding::Detail()>& describe);
    void end_group();

    /// Shows the group's first and latest meetings, and those next to the moments.
    Meetings meetings_around(std::vector<std::uint64_t> moments) const;

    void merge(History other);
    std::shared_ptr<const Spread> spread_of(LogKey key) const { return std::make_shared<Spread>(m_spreads.at(key)); }

private:
    struct Meeting {
        const ir::Barrier* barrier;
        std::uint32_t time;
    };

    Moment moment_at(std::uint32_t time) const;

    std::uint64_t m_part_size;
    std::map<LogKey, Spread> m_spreads;

    // Of the running group.
    std::vector<Meeting> m_meetings; ///< Up to a limit, past which they are only counted.
    std::uint64_t m_meeting_count = 0;
    std::vector<Timeline*> m_open;
};

} // namespace ki::findings
