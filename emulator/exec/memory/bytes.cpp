#include "exec/memory/bytes.hpp"

#include <sys/mman.h>

namespace ki::memory {

Bytes::Bytes(std::size_t size) : m_size(size) {
    // Kernels stride through large buffers, and with small pages each row would miss the translation cache.
    constexpr std::size_t huge_page = std::size_t{2} << 20U;
    const std::size_t boundary = size >= huge_page ? huge_page : alignment;
    std::size_t space = size + boundary;
    m_block.reset(space < size ? nullptr : std::calloc(space, 1));
    if (m_block == nullptr) throw std::bad_alloc();
    void* start = m_block.get();
    m_data = static_cast<std::byte*>(std::align(boundary, size, start, space));
    if (size >= huge_page) madvise(m_data, size / huge_page * huge_page, MADV_HUGEPAGE);
}

} // namespace ki::memory
