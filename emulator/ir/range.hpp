// The shape of a launch, in OpenCL's terms. Linear ids count with the first dimension fastest.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <utility>

namespace ki::ir {

using Index = std::array<std::uint64_t, 3>;

constexpr std::uint64_t volume(const Index& size) { return size[0] * size[1] * size[2]; }

constexpr Index unravel(std::uint64_t linear, const Index& size) {
    if (linear < size[0]) return {linear, 0, 0};
    return {linear % size[0], linear / size[0] % size[1], linear / size[0] / size[1]};
}

constexpr std::uint64_t ravel(const Index& id, const Index& size) {
    return id[0] + (size[0] * (id[1] + (size[1] * id[2])));
}

inline constexpr unsigned max_rank = 16;
/// A sub-group's size is a power of two.
inline constexpr std::uint32_t max_sub_group_size = 64;
inline constexpr std::uint32_t default_sub_group_size = 32;

/// What the items beyond a problem's size do: nothing, while counting as present at every barrier; leave at once; or
/// run the kernel.
enum class Padding : std::uint8_t { Masked, Exit, Run };

/// A problem that is padded to whole groups. Up to three dimensions are those of the range; more are laid out in one.
struct Problem {
    unsigned rank = 0; ///< Zero if the launch was not given as a problem.
    std::array<std::uint64_t, max_rank> size{};
    std::array<std::uint64_t, max_rank> group_size{};
    Padding padding = Padding::Run;
};

struct Range {
    unsigned dimensions = 1;
    Index global_size{1, 1, 1};
    Index group_size{1, 1, 1}; ///< A remainder makes the last group of a dimension smaller.
    Index offset{};
    std::uint32_t sub_group_size =
        default_sub_group_size; ///< Sub-groups are runs of linear local ids; the last may be shorter.
    Problem problem;

    constexpr Index groups() const {
        Index count{};
        for (unsigned d = 0; d < 3; ++d)
            count[d] = (global_size[d] / group_size[d]) + (global_size[d] % group_size[d] != 0 ? 1 : 0);
        return count;
    }
};

/// One group of a range.
struct Group {
    Index id{};
    Index size{};
    Index first{}; ///< The global id of its first item.

    Group() = default;
    constexpr Group(const Range& range, const Index& group_id) : id(group_id) {
        for (unsigned d = 0; d < 3; ++d) {
            const std::uint64_t before = id[d] * range.group_size[d];
            size[d] = std::min(range.group_size[d], range.global_size[d] - before);
            first[d] = range.offset[d] + before;
        }
    }

    constexpr std::uint32_t items() const { return static_cast<std::uint32_t>(volume(size)); }
};

/// The linear ids of a group, and of an item in it.
using ItemId = std::pair<std::uint64_t, std::uint32_t>;

/// Returns the ids that an item would have if the range had another group size.
constexpr ItemId regrouped(ItemId item, Range range, const Index& group_size) {
    const Group old(range, unravel(item.first, range.groups()));
    Index local = unravel(item.second, old.size);
    Index id{};
    for (unsigned d = 0; d < 3; ++d) {
        local[d] += old.first[d] - range.offset[d];
        id[d] = local[d] / group_size[d];
        local[d] %= group_size[d];
    }
    range.group_size = group_size;
    return {ravel(id, range.groups()), static_cast<std::uint32_t>(ravel(local, Group(range, id).size))};
}

} // namespace ki::ir
