// Proves that a group cannot go on by itself. No time-out is involved, so a long wait is never taken for a deadlock.
//
// An item is stuck if it comes back to the start of a waiting loop in a state that it had there before, and nothing
// that is polled has changed since. A group is stuck if each of its items is, or waits at a barrier, or has left.
// Watching for this is slow, so it is done briefly, at ever longer intervals.
//
// Not seen: a wait whose state never repeats, such as one whose end depends on a count of its tries.
#pragma once

#include "exec/check/deadlock/waits.hpp"

#include <functional>

namespace ki::check {

class Probe {
public:
    Probe(const Waits& waits, std::uint32_t capacity) : m_waits(waits), m_capacity(capacity) {}

    void begin_group();
    bool is_on() const { return m_is_on; }

    /// Items have spent a turn of about `laps` iterations in a loop. Returns whether probing starts.
    bool note_turn(ir::BlockId loop, std::uint64_t laps);
    void start();
    void stop() { m_is_on = false; }

    // ---- While probing
    /// An item jumps back. `state` is a hash of Waits::state_of(loop).
    void note_lap(std::uint32_t item, ir::BlockId loop, ir::SiteId site, std::uint64_t state);
    void note_poll(std::uint32_t item, ir::SiteId site, ir::ObjectId object, std::uint64_t offset);

    /// At any time: an item's atomic has changed something that is polled.
    void note_change(std::uint32_t item, ir::ObjectId object, std::uint64_t offset);

    using State = findings::Party::State;
    bool is_group_stuck(std::uint32_t items, const std::function<State(std::uint32_t)>& state_of);

    // ---- Of a stuck group
    bool depends_on_other_groups() const { return m_depends_on_other_groups; }
    /// The loop that an item is stuck in, if it is.
    std::optional<ir::SiteId> loop_of(std::uint32_t item) const;
    std::vector<findings::Deadlock::Wait> waits(std::uint32_t items) const;

private:
    struct Visit {
        ir::BlockId loop;
        ir::SiteId site;
        std::uint64_t state;
        unsigned repeats = 0;
    };
    struct Poll {
        ir::SiteId site = ir::none;
        ir::ObjectId object = ir::none;
        std::uint64_t offset = 0;
        auto operator<=>(const Poll&) const = default;
    };
    struct Item {
        std::vector<Visit> visits; ///< Of the waiting loops that it is in.
        std::uint64_t laps = 0;
        Poll poll; ///< The lowest.
    };
    struct Change {
        ir::ObjectId object = ir::none;
        std::uint64_t offset = 0;
        std::uint32_t item = 0;
    };

    const Visit* stuck_in(std::uint32_t item) const;
    static std::size_t slot_of(ir::ObjectId object, std::uint64_t offset) {
        return ((offset / 4) + (37 * object)) % remembered_changes;
    }

    static constexpr std::size_t remembered_changes = 128;

    const Waits& m_waits;
    std::uint32_t m_capacity;
    bool m_is_on = false;
    bool m_depends_on_other_groups = false;
    std::uint64_t m_laps = 0;
    std::uint64_t m_next_start = 0;
    std::vector<Item> m_items;
    std::vector<Change> m_changes; ///< The latest, which name the holders of locks.
};

} // namespace ki::check
