// What the items that meet at a collective compute.
#pragma once

#include "ir/program.hpp"

#include <span>

namespace ki::sync {

/// One entry per item of the group.
struct Exchange {
    std::array<std::uint64_t, ir::max_group_size> values;
    std::array<std::uint32_t, ir::max_group_size> sources; ///< Of a shuffle, counted from the scope's first item.
    std::array<std::uint64_t, ir::max_group_size> results;
};

/// `items` ascend, and lie in a scope that starts at the item `first`. Values are combined from left to right. A
/// shuffle from an item that is not among them gives the item's own value, unless it is a shadow.
void exchange(const ir::Barrier& barrier, std::span<const std::uint32_t> items, std::uint32_t first, Exchange& data);

} // namespace ki::sync
