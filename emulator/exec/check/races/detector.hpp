// Finds data races: two accesses to a byte, at least one a write, that exec/check/races/happens_before.hpp leaves
// unordered, unless both are atomics whose scopes hold each other's item.
//
// Each access is compared with the records of its cell, and replaces those that it makes needless. Without acquires and
// releases, two records of a kind stand for any number: those of the items that are furthest apart, since no later
// access can be ordered after both and not after the rest. With them, each item's last of a kind is kept.
//
// Not seen: accesses that this run did not make, and so races that need atomics to fall in another order; and further
// pairs of lines for a byte that already has a race.
#pragma once

#include "exec/check/batch.hpp"
#include "exec/check/races/happens_before.hpp"
#include "exec/check/races/shadow.hpp"

#include <map>

namespace ki::check {

/// What the threads of a launch share.
struct SharedRaces {
    SharedRaces(const ir::Range& range, std::size_t sites, RacePlan::ForLaunch watched)
        : plan(std::move(watched)), layout(range, sites) {}

    RacePlan::ForLaunch plan;
    RecordLayout layout;
    Shadow shadow;
    SharedReleases order;
};

struct Touch {
    ir::SiteId site = ir::none;
    Kind kind = Kind::Read;
    unsigned size = 4; ///< 1, 2, 4 or 8.
    /// Of a plain write. They are stored here too, so that the memory always holds the value of the latest record.
    const Column* values = nullptr;
    std::uint64_t element_size = 1; ///< For the report, if the batch has no object.
};

class RaceDetector {
public:
    RaceDetector(SharedRaces& shared, std::uint32_t capacity);

    HappensBefore& order() { return m_order; }

    void note(const Batch& batch, const Touch& touch);
    /// For one item's atomic, once it is made. If `is_watched`, it is noted as an access too, and `touch` gets its kind
    /// and size.
    void note_atomic(const Batch& single, const ir::Access& access, Touch touch, bool has_failed, bool is_watched,
                     std::optional<HappensBefore::Atomic>& ordered);

    /// Since take_races().
    bool has_found_any() const { return !m_races.empty(); }
    void end_group();
    /// One for each pair of sites. Their groups are places in the launch's order.
    std::vector<findings::Race> take_races();

private:
    /// What stays the same through a batch.
    struct Visit {
        const Batch& batch;
        const Touch& touch;
        Relation relation;
        Shadow::Cursor& cursor;
        Record dead_below; ///< Smaller records are as good as none.
        Record group_start;
        Record settled_span; ///< From there.
    };

    template <class T> void note_all(const Visit& visit);
    bool note_run(const Visit& visit, Chunk& chunk, std::size_t cell, std::size_t count, Record record) const;
    void note_cells(const Visit& visit, std::uintptr_t address, Record record);
    bool note_quickly(const Visit& visit, Chunk& chunk, std::size_t cell, Record record) const;
    void note_fully(const Visit& visit, Chunk& chunk, std::uintptr_t address, Record record, bool keeps_value);

    bool conflict(Record a, Record b) const;
    bool makes_needless(Record later, Record earlier) const;
    void add_sparingly(RecordList& records, Record record) const;
    void thin_out(RecordList& records) const;
    void report(const Visit& visit, std::uintptr_t address, Record earlier, Record later, bool keeps_value);
    void compact(std::uintptr_t address);

    const RecordLayout& m_layout;
    const SyncFeatures& m_sync;
    HappensBefore m_order;
    Shadow m_local_shadow;
    std::array<Shadow::Cursor, 2> m_cursors;
    std::vector<std::uintptr_t> m_overflowed; ///< The global cells that this group has given a list.
    std::map<std::tuple<ir::SiteId, ir::SiteId, ir::ObjectId, unsigned>, findings::Race> m_races;
};

} // namespace ki::check
