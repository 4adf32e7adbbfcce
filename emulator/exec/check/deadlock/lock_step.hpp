// Finds a wait that would never end if a sub-group kept lock step.
//
// The SIMD engine keeps it until a loop's turn is over, and then lets the items that have left the loop go ahead. It is
// a fault if those left behind were spinning on an atomic, and one that has gone ahead then changes it. Only the first
// parting of a sub-group since the last barrier counts, as no device in lock step would come to a later one.
#pragma once

#include "findings/log.hpp"

namespace ki::check {

class LockStep {
public:
    LockStep(std::uint32_t capacity, std::uint32_t sub_group_size, findings::Log& log)
        : m_sub_group_size(sub_group_size), m_log(log), m_items(capacity) {}

    /// Called at the start of a group, and when all its items have met.
    void reset();

    struct Cell {
        ir::ObjectId object = ir::none;
        std::uint64_t offset = 0;
        bool operator==(const Cell&) const = default;
    };
    /// An atomic that decides a waiting loop has read `value`.
    void note_poll(std::uint32_t item, ir::SiteId site, Cell cell, std::uint64_t value);
    void note_change(std::uint32_t item, ir::SiteId site, Cell cell);
    /// The turn of the items `behind` is over, and those `ahead` go on without them.
    void note_parting(std::span<const std::uint32_t> behind, std::span<const std::uint32_t> ahead);

private:
    enum class Place : std::uint8_t { InStep, Ahead, Behind, BehindSpinning };
    struct Poll {
        Cell cell;
        std::uint64_t value = 0;
        ir::SiteId site = ir::none;
    };
    struct Item {
        std::vector<Poll> polls; ///< The latest of each cell, oldest first.
        std::uint32_t repeats = 0;
        Place place = Place::InStep;
    };

    std::uint32_t first_beside(std::uint32_t item) const { return item - (item % m_sub_group_size); }

    std::uint32_t m_sub_group_size;
    findings::Log& m_log;
    std::vector<Item> m_items;
    bool m_is_reset = true;
};

} // namespace ki::check
