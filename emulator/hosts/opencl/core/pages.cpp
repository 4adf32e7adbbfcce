#include "hosts/opencl/core/pages.hpp"

#include "exec/memory/address_space.hpp"

#include <sys/mman.h>

#include <tuple>

namespace ki::opencl {

Pages::Pages(std::size_t size)
    : m_margin((size / memory::max_stray + 1) * memory::max_stray), m_extent(3 * m_margin),
      m_start(static_cast<std::byte*>(
          mmap(nullptr, m_extent, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0))) {
    if (m_start == MAP_FAILED) throw std::bad_alloc();
    // A huge page for each small allocation would waste most of itself.
    if (size < memory::max_stray) madvise(m_start, m_extent, MADV_NOHUGEPAGE);
}

Pages::~Pages() { munmap(m_start, m_extent); }

// A new mapping frees the page tables too, and merges with its discarded neighbours.
void Pages::discard() const {
    std::ignore =
        mmap(m_start, m_extent, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_FIXED, -1, 0);
}

} // namespace ki::opencl
