// How an engine shows an access to the checkers: for all the items that make it at once.
#pragma once

#include "exec/memory/address_space.hpp"
#include "exec/ops/atomic.hpp"

#include <cstring>
#include <span>

namespace ki::check {

/// A number for each item. With a stride of zero, they all have the same.
struct Column {
    std::byte* data = nullptr;
    std::size_t stride = 0;

    std::byte* at(std::uint32_t item) const { return data + (item * stride); }

    /// A type that is narrower than the number gives its low bytes.
    template <class T> T get(std::uint32_t item) const {
        T value;
        std::memcpy(&value, at(item), sizeof value);
        return value;
    }
    template <class T> void set(std::uint32_t item, T value) const { std::memcpy(at(item), &value, sizeof value); }
};

/// Items that access one object, all within its bounds.
struct Batch {
    ir::ObjectId object = ir::none;
    const memory::Region* region = nullptr;
    std::span<const std::uint32_t> items; ///< Ascending.
    std::uint64_t start = 0;
    const std::uint32_t* distances = none_apart.data(); ///< From `start`, indexed by item.
    /// If not zero, the items come in rows of so many that are consecutive, as are their bytes in the host's memory.
    std::uint32_t row = 0;

    std::uint64_t offset(std::uint32_t item) const { return start + distances[item]; }

    /// The same for bytes further on, such as a later component.
    Batch plus(std::uint64_t bytes) const { return {object, region, items, start + bytes, distances, row}; }

    /// Whether there are rows, and `test(first item)` holds for each.
    template <class Test> bool all_rows(Test test) const {
        for (std::size_t first = 0; row != 0 && first < items.size(); first += row)
            if (!test(items[first])) return false;
        return row != 0;
    }

    static constexpr std::array<std::uint32_t, ir::max_group_size> none_apart{};
};

using ops::with_size;

} // namespace ki::check
