#include "check/races/shadow.hpp"

#include <atomic>
#include <cstring>
#include <thread>

namespace ki::check {
namespace {

constexpr std::uintptr_t chunks_per_table = 1024;
constexpr std::size_t slab_size = std::size_t{256} << 10U;
constexpr std::size_t max_kept_slabs = 256;

/// Slabs are kept for the next launch, since fresh pages cost more than checking their accesses does.
struct SlabPool {
    std::mutex mutex;
    std::vector<std::unique_ptr<std::byte[]>> slabs;
};

SlabPool& slab_pool() {
    static SlabPool pool;
    return pool;
}

} // namespace

Shadow::~Shadow() {
    SlabPool& pool = slab_pool();
    const std::scoped_lock lock(pool.mutex);
    for (auto& slab : m_slabs)
        if (pool.slabs.size() < max_kept_slabs) pool.slabs.push_back(std::move(slab));
}

std::size_t Shadow::size() const {
    const std::scoped_lock lock(m_mutex);
    return m_slabs.size() * slab_size;
}

std::span<std::byte> Shadow::take_slab() {
    SlabPool& pool = slab_pool();
    const std::scoped_lock lock(m_mutex, pool.mutex);
    if (pool.slabs.empty()) pool.slabs.push_back(std::make_unique_for_overwrite<std::byte[]>(slab_size));
    m_slabs.push_back(std::move(pool.slabs.back()));
    pool.slabs.pop_back();
    return {m_slabs.back().get(), slab_size};
}

void* Shadow::Cursor::allocate(std::size_t bytes) {
    if (m_unused.size() < bytes) m_unused = m_shadow.take_slab();
    return std::memset(std::exchange(m_unused, m_unused.subspan(bytes)).data(), 0, bytes);
}

Chunk* Shadow::Cursor::table_for(std::uintptr_t number) {
    auto& [known, table] = m_tables[number % m_tables.size()];
    if (known == number && table != nullptr) return table;
    const std::scoped_lock lock(m_shadow.m_mutex);
    Chunk*& shared = m_shadow.m_tables[number];
    if (shared == nullptr) shared = static_cast<Chunk*>(allocate(chunks_per_table * sizeof(Chunk)));
    known = number;
    return table = shared;
}

Chunk& Shadow::Cursor::move_to(std::uintptr_t address) {
    leave();
    const std::uintptr_t number = address / Chunk::bytes;
    m_chunk = table_for(number / chunks_per_table) + (number % chunks_per_table);
    while (m_is_shared && std::atomic_ref(m_chunk->is_locked).exchange(true, std::memory_order_acquire))
        std::this_thread::yield();
    return *m_chunk;
}

void Shadow::Cursor::leave() {
    if (m_is_shared && m_chunk != nullptr) std::atomic_ref(m_chunk->is_locked).store(false, std::memory_order_release);
    m_chunk = nullptr;
}

void Shadow::Cursor::narrow(unsigned size) {
    Chunk& chunk = *m_chunk;
    if (chunk.first != nullptr && chunk.cell_size <= size) return;
    const Chunk wide{chunk.first, chunk.second, chunk.cell_size, false};
    Record* const first = allocate_cells(size);
    if (wide.second != nullptr) chunk.second = allocate_cells(size);
    chunk.first = first;
    chunk.cell_size = static_cast<std::uint8_t>(size);
    for (std::size_t cell = 0; wide.first != nullptr && cell < Chunk::bytes / size; ++cell) {
        const std::size_t whole = wide.cell_at(cell * size);
        chunk.first[cell] = wide.first[whole];
        if (wide.second == nullptr) continue;
        const bool needs_own_crowd = wide.first[whole] == Chunk::crowded && cell * size % wide.cell_size != 0;
        chunk.second[cell] =
            needs_own_crowd ? std::bit_cast<Record>(&new_crowd(wide.crowd_of(whole))) : wide.second[whole];
    }
}

void Shadow::Cursor::add_second() {
    if (m_chunk->second == nullptr) m_chunk->second = allocate_cells(m_chunk->cell_size);
}

Crowd& Shadow::Cursor::new_crowd(const Crowd& records) {
    if (m_spare_crowds.empty()) {
        const std::scoped_lock lock(m_shadow.m_mutex);
        return m_shadow.m_crowds.emplace_back(records);
    }
    Crowd& crowd = *m_spare_crowds.back();
    m_spare_crowds.pop_back();
    return crowd = records;
}

Crowd& Shadow::Cursor::open(std::size_t cell) {
    if (m_chunk->first[cell] == Chunk::crowded) return m_chunk->crowd_of(cell);
    m_opened.clear();
    for (const Record record : {m_chunk->second_of(cell), m_chunk->first[cell]})
        if (record != 0) m_opened.push_back(record);
    return m_opened;
}

void Shadow::Cursor::close(std::size_t cell, Crowd& records) {
    Chunk& chunk = *m_chunk;
    if (records.size() > 1) add_second();
    if (records.size() > 2) {
        if (&records == &m_opened) chunk.second[cell] = std::bit_cast<Record>(&new_crowd(records));
        chunk.first[cell] = Chunk::crowded;
        return;
    }
    records.resize(2);
    chunk.first[cell] = std::max(records[0], records[1]);
    if (chunk.second != nullptr) chunk.second[cell] = std::min(records[0], records[1]);
    if (&records != &m_opened) m_spare_crowds.push_back(&records);
}

} // namespace ki::check
