#include "exec/memory/slabs.hpp"

#include <mutex>

namespace ki::memory {
namespace {

constexpr std::size_t max_kept_slabs = 384;

struct Pool {
    std::mutex mutex;
    std::vector<std::unique_ptr<std::byte[]>> slabs;
};

Pool& shared_pool() {
    static Pool pool;
    return pool;
}

} // namespace

Slabs::~Slabs() {
    if (m_slabs.empty()) return;
    Pool& pool = shared_pool();
    const std::scoped_lock lock(pool.mutex);
    for (auto& slab : m_slabs)
        if (pool.slabs.size() < max_kept_slabs) pool.slabs.push_back(std::move(slab));
}

std::span<std::byte> Slabs::take() {
    Pool& pool = shared_pool();
    const std::scoped_lock lock(pool.mutex);
    if (pool.slabs.empty()) pool.slabs.push_back(std::make_unique_for_overwrite<std::byte[]>(slab_size));
    m_slabs.push_back(std::move(pool.slabs.back()));
    pool.slabs.pop_back();
    return {m_slabs.back().get(), slab_size};
}

} // namespace ki::memory
