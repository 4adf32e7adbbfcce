// Zeroed memory with unused addresses on each side, so that a pointer which strays from it leads into nothing else.
#pragma once

#include <cstddef>

namespace ki::opencl {

class Pages {
public:
    /// Throws std::bad_alloc.
    explicit Pages(std::size_t size);
    Pages(const Pages&) = delete;
    Pages& operator=(const Pages&) = delete;
    ~Pages();

    std::byte* data() const { return m_start + m_margin; }
    /// Of all its addresses.
    std::size_t extent() const { return m_extent; }
    /// Gives the memory back, and keeps the addresses.
    void discard() const;

private:
    std::size_t m_margin;
    std::size_t m_extent;
    std::byte* m_start;
};

} // namespace ki::opencl
