#include "exec/memory/undo_log.hpp"
#include "exec/memory/overlaps.hpp"

#include <algorithm>
#include <cstring>
#include <thread>

namespace ki::memory {
namespace {

/// Up to this size, one copy costs less than following the writes.
constexpr std::uint64_t max_saved_whole = std::uint64_t{32} << 10U;

} // namespace

UndoLog::UndoLog(std::span<const Binding> bindings, const std::vector<bool>& is_written) : m_followed(bindings.size()) {
    std::vector<ir::ObjectId> buffers;
    for (ir::ObjectId id = 0; id < bindings.size(); ++id)
        if (bindings[id].data != nullptr) buffers.push_back(id);
    for (const auto& [objects, size] : find_overlaps(bindings, buffers)) {
        if (std::ranges::none_of(objects, [&](ir::ObjectId id) { return is_written[id]; })) continue;
        const Binding& first = bindings[objects[0]];
        const bool is_one_buffer =
            std::ranges::all_of(objects, [&](ir::ObjectId id) { return bindings[id].is_same_as(first); });
        const bool has_paged_bits = is_one_buffer && first.undefined != nullptr && !first.undefined->empty();
        Extent& extent =
            m_extents.emplace_back(Extent{first.data, size, has_paged_bits ? first.undefined : nullptr,
                                          std::vector<std::atomic<State>>((size + page_size - 1) / page_size)});
        const bool is_small = size <= max_saved_whole;
        for (std::uint64_t page = 0; is_small && page < extent.states.size(); ++page) save_page(extent, page);
        m_follows_any |= !is_small;
        for (const ir::ObjectId id : objects) {
            if (!is_small) m_followed[id] = &extent;
            if (UndefinedBytes* const bits = bindings[id].undefined; bits != nullptr && !has_paged_bits)
                m_whole_bits.emplace_back(bits, *bits);
        }
    }
}

void UndoLog::save_page(Extent& extent, std::uint64_t page) {
    std::atomic<State>& state = extent.states[page];
    // Another thread's save can fail for want of memory, so a thread that waits tries again itself.
    for (State seen = State::Untouched; !state.compare_exchange_strong(seen, State::Saving); seen = State::Untouched) {
        if (seen == State::Saved) return;
        std::this_thread::yield();
    }
    const std::uint64_t first = page * page_size;
    const std::uint64_t size = std::min(page_size, extent.size - first);
    try {
        save_part(extent.data + first, size);
        if (extent.undefined != nullptr)
            save_part(reinterpret_cast<std::byte*>(extent.undefined->data()) + (first / 8), (size + 7) / 8);
    } catch (const std::bad_alloc&) {
        state = State::Untouched;
        throw;
    }
    state.store(State::Saved, std::memory_order_release);
}

void UndoLog::save_part(std::byte* place, std::uint64_t size) {
    std::unique_lock lock(m_mutex);
    if (m_unused.size() < size) m_unused = m_slabs.take();
    const std::span<std::byte> copy = std::exchange(m_unused, m_unused.subspan(size)).first(size);
    m_parts.push_back({place, copy});
    lock.unlock();
    std::memcpy(copy.data(), place, size);
}

void UndoLog::undo() const {
    // A buffer that the launch has not changed may be in pages that cannot be written.
    for (const auto& [place, contents] : m_parts)
        if (std::memcmp(place, contents.data(), contents.size()) != 0) std::ranges::copy(contents, place);
    for (const auto& [bits, saved] : m_whole_bits) *bits = saved;
}

} // namespace ki::memory
