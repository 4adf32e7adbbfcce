// A quick test that a launch has no race. It knows only barriers, and leaves it to the race detector to say whether
// a conflict is one.
//
// Within a group, each cell has a stamp for its last writer and one for its readers. Between groups it has two bits.
#pragma once

#include "exec/memory/bytes.hpp"
#include "ir/ordering.hpp"

#include <array>
#include <cstdint>
#include <utility>
#include <vector>

namespace ki::native {

/// The time of an access, above the bits for who made it. Zero is none.
using Stamp = std::uint32_t;

struct Cell {
    Stamp writer = 0;
    Stamp reader = 0;
};

/// What a tile's accesses to one kind of memory are ordered after.
class Order {
public:
    static constexpr unsigned agent_bits = 11;
    /// An agent is an item, all of a tile (from `first_tile` on), or one of these.
    static constexpr Stamp first_tile = 1024;
    static constexpr Stamp atomics = 2046;
    static constexpr Stamp many = 2047;

    Stamp now = 0;
    Stamp settled = 0; ///< Lower stamps are before a barrier of the group.
    Stamp settled_in_tile = 0;
    std::uint32_t tile = 0;
    std::uint32_t lanes = 0;

    /// Each returns whether there is no conflict.
    bool read(Cell& cell, Stamp item) const {
        if (is_before(cell.reader, item)) cell.reader = now | item;
        else cell.reader = now | (is_of_tile(cell.reader) ? first_tile + tile : many);
        return is_before(cell.writer, item);
    }
    bool write(Cell& cell, Stamp agent) const {
        const bool is_last = is_before(cell.writer, agent) && is_before(cell.reader, agent);
        cell.writer = now | agent;
        return is_last;
    }
    bool is_before(Stamp stamp, Stamp agent) const {
        return stamp < settled || (stamp & many) == agent || (stamp < settled_in_tile && is_of_tile(stamp));
    }

private:
    bool is_of_tile(Stamp stamp) const {
        return (stamp & many) == first_tile + tile || (stamp & many) - (tile * lanes) < lanes;
    }
};

/// The clock of one thread's groups.
class GroupClock {
public:
    /// A clock that stamps nothing stands still.
    explicit GroupClock(bool is_used) : m_step(is_used ? 1U << Order::agent_bits : 0) {}

    /// Returns whether the clock has started again, so that all stamps must be cleared.
    bool begin_group();
    /// Each returns false if the clock has run out.
    bool pass_barrier(std::uint32_t flags);
    bool pass_barrier_in_tile(std::uint32_t flags, std::uint32_t tile);

    Stamp group_start() const { return m_group_start; }
    /// `flags` has those of the barriers that count, or is zero for all.
    Order order(std::uint32_t flags, std::uint32_t tile, std::uint32_t lanes) const {
        return {m_now, m_settled[flags], tile == m_tile ? m_settled_in_tile[flags] : 0, tile, lanes};
    }

private:
    bool tick();

    Stamp m_step;
    Stamp m_now = 0;
    Stamp m_group_start = 0;
    std::array<Stamp, 3> m_settled{}; ///< By the flag.
    std::array<Stamp, 3> m_settled_in_tile{};
    std::uint32_t m_tile = 0;
};

/// The cells of buffers that one group has touched. They come in lines, and are found by hashing.
class GroupCells {
public:
    static constexpr std::uint64_t line_size = 16;
    /// Returns the bytes that the groups of a launch share.
    static std::uint64_t shared_size(std::uint64_t cells) { return ((cells / line_size) + 1) * sizeof(std::uint32_t); }

    explicit GroupCells(const memory::Bytes& shared) : m_shared(reinterpret_cast<std::uint32_t*>(shared.data())) {}

    Cell& touch(std::uint64_t cell, bool is_write) {
        if (cell / line_size != m_last_number) find(cell / line_size);
        m_last->touched |= 1U << ((cell % line_size) + (is_write ? line_size : 0));
        return m_last->cells[cell % line_size];
    }
    /// Returns whether the group had no conflict with those before it.
    bool end_group();

private:
    struct Line {
        std::uint64_t number = 0;
        std::uint32_t slot = 0;
        std::uint32_t touched = 0; ///< A bit for each cell that was read, and above those for each that was written.
        std::array<Cell, line_size> cells{};
    };

    std::uint32_t slot_for(std::uint64_t number) const;
    void find(std::uint64_t number);

    std::uint32_t* m_shared;
    std::vector<Line> m_lines;
    std::vector<std::uint32_t> m_slots; ///< One more than a line's position, or zero.
    std::uint64_t m_last_number = UINT64_MAX;
    Line* m_last = nullptr;
};

} // namespace ki::native
