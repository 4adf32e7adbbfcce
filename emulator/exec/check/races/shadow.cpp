#include "exec/check/races/shadow.hpp"

#include <atomic>
#include <cstring>
#include <thread>

namespace ki::check {
namespace {

constexpr std::uintptr_t chunks_per_table = 1024;

} // namespace

std::size_t Shadow::size() const {
    const std::scoped_lock lock(m_mutex);
    return m_slabs.size();
}

std::span<std::byte> Shadow::take_slab() {
    const std::scoped_lock lock(m_mutex);
    return m_slabs.take();
}

void* Shadow::Cursor::allocate(std::size_t bytes) {
    if (m_unused.size() < bytes) m_unused = m_shadow.take_slab();
    return std::memset(std::exchange(m_unused, m_unused.subspan(bytes)).data(), 0, bytes);
}

Chunk* Shadow::Cursor::table_for(std::uintptr_t number) {
    auto& [acquired, table] = m_tables[number % m_tables.size()];
    if (acquired == number && table != nullptr) return table;
    const std::scoped_lock lock(m_shadow.m_mutex);
    Chunk*& shared = m_shadow.m_tables[number];
    if (shared == nullptr) shared = static_cast<Chunk*>(allocate(chunks_per_table * sizeof(Chunk)));
    acquired = number;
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
        const bool needs_own_list = wide.first[whole] == Chunk::overflowed && cell * size % wide.cell_size != 0;
        chunk.second[cell] =
            needs_own_list ? std::bit_cast<Record>(&new_list(wide.list_of(whole))) : wide.second[whole];
    }
}

void Shadow::Cursor::add_second() {
    if (m_chunk->second == nullptr) m_chunk->second = allocate_cells(m_chunk->cell_size);
}

RecordList& Shadow::Cursor::new_list(const RecordList& records) {
    if (m_spare_lists.empty()) {
        const std::scoped_lock lock(m_shadow.m_mutex);
        return m_shadow.m_lists.emplace_back(records);
    }
    RecordList& list = *m_spare_lists.back();
    m_spare_lists.pop_back();
    return list = records;
}

RecordList& Shadow::Cursor::open(std::size_t cell) {
    if (m_chunk->first[cell] == Chunk::overflowed) return m_chunk->list_of(cell);
    m_opened.clear();
    for (const Record record : {m_chunk->second_of(cell), m_chunk->first[cell]})
        if (record != 0) m_opened.push_back(record);
    return m_opened;
}

void Shadow::Cursor::close(std::size_t cell, RecordList& records) {
    Chunk& chunk = *m_chunk;
    if (records.size() > 1) add_second();
    if (records.size() > 2) {
        if (&records == &m_opened) chunk.second[cell] = std::bit_cast<Record>(&new_list(records));
        chunk.first[cell] = Chunk::overflowed;
        return;
    }
    records.resize(2);
    chunk.first[cell] = std::max(records[0], records[1]);
    if (chunk.second != nullptr) chunk.second[cell] = std::min(records[0], records[1]);
    if (&records != &m_opened) m_spare_lists.push_back(&records);
}

} // namespace ki::check
