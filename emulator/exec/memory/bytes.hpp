// Zeroed, aligned storage. Large blocks come from the system untouched, so only the pages in use cost memory.
#pragma once

#include <cstddef>
#include <cstdlib>
#include <memory>
#include <span>

namespace ki::memory {

class Bytes {
public:
    /// Enough for the widest vector type, long16.
    static constexpr std::size_t alignment = 128;

    Bytes() = default;
    /// Throws std::bad_alloc.
    explicit Bytes(std::size_t size);

    std::byte* data() const { return m_data; }
    std::size_t size() const { return m_size; }
    std::span<std::byte> span() const { return {m_data, m_size}; }

private:
    struct Free {
        void operator()(void* block) const { std::free(block); }
    };

    std::unique_ptr<void, Free> m_block;
    std::byte* m_data = nullptr;
    std::size_t m_size = 0;
};

} // namespace ki::memory
