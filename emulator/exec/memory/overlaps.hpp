#pragma once

#include "exec/memory/address_space.hpp"

#include <algorithm>

namespace ki::memory {

/// A buffer, and all that overlap it directly or through others. The first starts lowest.
struct Overlap {
    std::vector<ir::ObjectId> objects;
    std::uint64_t size = 0; ///< From the start of the first.
};

/// Sorts some of a launch's buffers into the sets that share memory.
inline std::vector<Overlap> find_overlaps(std::span<const Binding> bindings, std::vector<ir::ObjectId> objects) {
    const auto start_of = [&](ir::ObjectId id) { return reinterpret_cast<std::uintptr_t>(bindings[id].data); };
    std::ranges::sort(objects, {}, start_of);
    std::vector<Overlap> overlaps;
    for (const ir::ObjectId id : objects) {
        if (overlaps.empty() || start_of(id) - start_of(overlaps.back().objects[0]) >= overlaps.back().size)
            overlaps.emplace_back();
        Overlap& last = overlaps.back();
        last.objects.push_back(id);
        last.size = std::max(last.size, start_of(id) - start_of(last.objects[0]) + bindings[id].size);
    }
    return overlaps;
}

} // namespace ki::memory
