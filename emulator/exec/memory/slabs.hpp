// Scratch memory for one launch. It is kept for the next, since fresh pages cost more than checking their accesses
// does.
#pragma once

#include <cstddef>
#include <memory>
#include <span>
#include <vector>

namespace ki::memory {

/// Its owner has to lock it.
class Slabs {
public:
    static constexpr std::size_t slab_size = std::size_t{256} << 10U;

    Slabs() = default;
    Slabs(const Slabs&) = delete;
    Slabs& operator=(const Slabs&) = delete;
    ~Slabs();

    /// Returns a further slab, with any contents.
    std::span<std::byte> take();
    std::size_t size() const { return m_slabs.size() * slab_size; }

private:
    std::vector<std::unique_ptr<std::byte[]>> m_slabs;
};

} // namespace ki::memory
