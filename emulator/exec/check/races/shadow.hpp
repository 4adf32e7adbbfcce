// The records of the accesses to memory, by host address, so that buffers which overlap share them.
//
// Memory is cut into chunks, which get their cells on first use. A chunk's cells are as wide as the narrowest access to
// it so far. A cell holds one record, and two once any cell of its chunk needs that; more go into a list.
#pragma once

#include "exec/check/races/record.hpp"
#include "exec/memory/slabs.hpp"

#include <deque>
#include <memory>
#include <mutex>
#include <unordered_map>

namespace ki::check {

/// The records of a cell that has more than two, ordered by Kind.
using RecordList = std::vector<Record>;

/// All zeros before its first use.
struct Chunk {
    static constexpr std::uintptr_t bytes = 1024;
    /// In `first`: the cell's records are in the RecordList that `second` points to.
    static constexpr Record overflowed = ~Record{0};

    Record* first;
    Record* second; ///< May be null. No record here is greater than the one in `first`.
    std::uint8_t cell_size;
    bool is_locked;

    std::size_t cell_at(std::uintptr_t address) const { return (address % bytes) >> std::countr_zero(cell_size); }
    Record second_of(std::size_t cell) const { return second == nullptr ? 0 : second[cell]; }
    RecordList& list_of(std::size_t cell) const { return *std::bit_cast<RecordList*>(second[cell]); }
};

class Shadow {
public:
    /// Returns the bytes that have been taken for cells.
    std::size_t size() const;

    /// One thread's way to the cells. It is at one chunk at a time.
    class Cursor {
    public:
        /// If other threads use the shadow too, the chunk is locked.
        Cursor(Shadow& shadow, bool is_shared) : m_shadow(shadow), m_is_shared(is_shared) {}

        Chunk& move_to(std::uintptr_t address);
        void leave();

        /// Makes the cells of the chunk no wider than `size`.
        void narrow(unsigned size);
        void add_second();

        /// The records of a cell, to be changed and then put back.
        RecordList& open(std::size_t cell);
        void close(std::size_t cell, RecordList& records);

    private:
        void* allocate(std::size_t bytes);
        Record* allocate_cells(unsigned cell_size) {
            return static_cast<Record*>(allocate(Chunk::bytes / cell_size * sizeof(Record)));
        }
        RecordList& new_list(const RecordList& records);
        Chunk* table_for(std::uintptr_t number);

        Shadow& m_shadow;
        bool m_is_shared;
        Chunk* m_chunk = nullptr;
        std::array<std::pair<std::uintptr_t, Chunk*>, 61> m_tables{}; ///< Some of the shadow's.
        std::span<std::byte> m_unused;
        RecordList m_opened;
        std::vector<RecordList*> m_spare_lists;
    };

private:
    std::span<std::byte> take_slab();

    mutable std::recursive_mutex m_mutex;
    std::unordered_map<std::uintptr_t, Chunk*> m_tables;
    memory::Slabs m_slabs;
    std::deque<RecordList> m_lists;
};

} // namespace ki::check
