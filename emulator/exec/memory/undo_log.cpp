#include "exec/memory/undo_log.hpp"

#include <algorithm>
#include <cstring>
#include <thread>

namespace ki::memory {
namespace {

/// Up to this size, one copy costs less than following the writes.
constexpr std::uint64_t max_saved_whole = std::uint64_t{32} << 10U;

} // namespace

UndoLog::UndoLog(std::span<const Binding> bindings, const std::vector<bool>& is_written) : m_followed(bindings.size()) {
    std::vector<ir::ObjectId> objects;
    for (ir::ObjectId id = 0; id < bindings.size(); ++id)
        if (is_written[id]) objects.push_back(id);
    std::ranges::sort(objects, std::less(), [&](ir::ObjectId id) { return bindings[id].data; });
    for (const ir::ObjectId id : objects) {
        const Binding& binding = bindings[id];
        if (m_extents.empty() || !std::less()(binding.data, m_extents.back().data + m_extents.back().size))
            m_extents.push_back({binding.data, binding.size, binding.undefined});
        Extent& extent = *(m_followed[id] = &m_extents.back());
        if (binding.data != extent.data || binding.size != extent.size || binding.undefined != extent.undefined)
            extent.undefined = nullptr;
        extent.size = std::max<std::uint64_t>(extent.size, binding.data + binding.size - extent.data);
    }
    for (Extent& extent : m_extents) {
        extent.has_undefined = extent.undefined != nullptr && !extent.undefined->empty();
        extent.states = std::vector<std::atomic<State>>((extent.size + page_size - 1) / page_size);
    }
    for (const ir::ObjectId id : objects) {
        if (const Extent& extent = *m_followed[id]; extent.size <= max_saved_whole) {
            save(id, extent.data, extent.size);
            m_followed[id] = nullptr;
        }
        m_follows_any |= follows(id);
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
        if (extent.has_undefined)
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
    for (const Extent& extent : m_extents)
        if (extent.undefined != nullptr && !extent.has_undefined) extent.undefined->clear();
}

} // namespace ki::memory
