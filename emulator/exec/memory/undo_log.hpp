// Keeps what a launch overwrites in its buffers, so that it can be made again from the same inputs.
//
// A page is copied before its first write. The cost therefore follows what the launch touches, and a small launch on a
// large buffer stays cheap.
#pragma once

#include "exec/memory/address_space.hpp"
#include "exec/memory/slabs.hpp"

#include <atomic>
#include <deque>
#include <mutex>

namespace ki::memory {

class UndoLog {
public:
    /// `is_written` says for each binding whether it is a buffer that the launch may change. None may be boundless.
    UndoLog(std::span<const Binding> bindings, const std::vector<bool>& is_written);

    /// Whether the writes to an object have to be announced to save(). A small buffer is saved whole at the start.
    bool follows(ir::ObjectId object) const { return m_followed[object] != nullptr; }
    bool follows_any() const { return m_follows_any; }

    /// Any thread calls this before it changes bytes of an object that is followed, or whether they are defined.
    void save(ir::ObjectId object, const std::byte* first, std::uint64_t size) {
        Extent& extent = *m_followed[object];
        const auto offset = static_cast<std::uint64_t>(first - extent.data);
        for (std::uint64_t page = offset / page_size; page * page_size < offset + size; ++page)
            if (extent.states[page].load(std::memory_order_acquire) != State::Saved) save_page(extent, page);
    }

    /// Puts back the bytes of the buffers, and which of them were undefined.
    void undo() const;

private:
    static constexpr std::uint64_t page_size = 4096;
    enum class State : std::uint8_t { Untouched, Saving, Saved };

    /// The memory of buffers that overlap.
    struct Extent {
        std::byte* data = nullptr;
        std::uint64_t size = 0;
        UndefinedBytes* undefined = nullptr; ///< Set if these bits are saved page by page too.
        std::vector<std::atomic<State>> states; ///< By page.
    };
    struct SavedPart {
        std::byte* place;
        std::span<const std::byte> contents;
    };

    void save_page(Extent& extent, std::uint64_t page);
    void save_part(std::byte* place, std::uint64_t size);

    std::deque<Extent> m_extents;
    std::vector<Extent*> m_followed; ///< By object.
    bool m_follows_any = false;
    /// The bits of the other buffers: none, unless they overlap in part.
    std::vector<std::pair<UndefinedBytes*, UndefinedBytes>> m_whole_bits;

    std::mutex m_mutex;
    Slabs m_slabs;
    std::span<std::byte> m_unused;
    std::vector<SavedPart> m_parts;
};

} // namespace ki::memory
