#include "runtime/device.hpp"

#include "ir/program.hpp"
#include "runtime/sizes.hpp"
#include "support/error.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <oneapi/tbb/global_control.h>
#include <oneapi/tbb/info.h>
#include <oneapi/tbb/task_arena.h>
#include <oneapi/tbb/task_group.h>

#include <bit>
#include <map>
#include <mutex>
#include <optional>

namespace ki::runtime {
namespace {

constexpr std::uint64_t usual_group_size = 256;

bool volume_exceeds(const ir::Index& size, std::uint64_t limit) {
    return static_cast<double>(size[0]) * static_cast<double>(size[1]) * static_cast<double>(size[2]) >
           static_cast<double>(limit);
}

/// One that divides the global size, where a useful one does.
ir::Index choose_group_size(const ir::Index& global_size) {
    constexpr std::uint64_t worthwhile = 16;
    const ir::Index size = dividing_group_size(global_size, ir::max_group_size);
    if (ir::volume(size) < worthwhile && global_size[0] > usual_group_size) return {usual_group_size, 1, 1};
    return size;
}

ir::Index padded_with_ones(const std::vector<std::uint64_t>& sizes) {
    if (sizes.size() > 3) throw BadInput(fmt::format("a launch has at most 3 dimensions, not {}", sizes.size()));
    ir::Index index{1, 1, 1};
    std::ranges::copy(sizes, index.begin());
    return index;
}

std::uint64_t saturated_product(std::uint64_t a, std::uint64_t b) {
    return b != 0 && a > UINT64_MAX / b ? UINT64_MAX : a * b;
}

/// Turns a problem into groups, of one dimension if it has more than three.
LaunchSizes partitioned(LaunchSizes sizes, ir::Problem& problem) {
    const std::size_t rank = sizes.extent.size();
    if (rank > ir::max_rank)
        throw Unsupported(fmt::format("an ndrange has at most {} dimensions, not {}", ir::max_rank, rank));
    while (sizes.group_size.size() > rank && sizes.group_size.back() == 1) sizes.group_size.pop_back();
    if (sizes.group_size.size() > rank) throw BadInput("the group size has more dimensions than the ndrange");
    if (std::ranges::count(sizes.group_size, 0) != 0) throw BadInput("a group size of 0 is empty");
    const bool is_chosen = sizes.group_size.empty();
    sizes.group_size.resize(rank, 1);
    problem = {.rank = static_cast<unsigned>(rank), .padding = sizes.padding};
    std::uint64_t items = 1;
    std::uint64_t groups = 1;
    for (std::size_t d = 0; d < rank; ++d) {
        std::uint64_t& size = sizes.group_size[d];
        if (is_chosen) size = std::clamp<std::uint64_t>(sizes.extent[d], 1, ir::max_group_size / items);
        problem.size[d] = sizes.extent[d];
        problem.group_size[d] = size;
        sizes.extent[d] = (sizes.extent[d] / size) + (sizes.extent[d] % size != 0 ? 1 : 0);
        items = saturated_product(items, size);
        groups = saturated_product(groups, sizes.extent[d]);
    }
    if (rank > 3) return {.extent = {groups}, .group_size = {items}};
    return {.extent = sizes.extent, .group_size = sizes.group_size};
}

/// Arenas are kept, since making one takes longer than a small launch.
tbb::task_arena& arena_for(unsigned threads) {
    static std::mutex mutex;
    static std::optional<tbb::global_control> oversubscription;
    static std::map<unsigned, tbb::task_arena> arenas;
    const std::scoped_lock lock(mutex);
    if (threads > default_threads() && !oversubscription)
        oversubscription.emplace(tbb::global_control::max_allowed_parallelism, max_threads);
    return arenas.try_emplace(threads, static_cast<int>(threads)).first->second;
}

} // namespace

unsigned default_threads() {
    static const auto count = static_cast<unsigned>(tbb::info::default_concurrency());
    return count;
}

ir::Index dividing_group_size(const ir::Index& global_size, std::uint64_t limit) {
    ir::Index size{1, 1, 1};
    for (unsigned d = 0; d < 3; ++d) {
        size[d] =
            std::max<std::uint64_t>(1, std::min(global_size[d], std::min(usual_group_size, limit) / ir::volume(size)));
        while (global_size[d] % size[d] != 0) --size[d];
    }
    return size;
}

void check_range(const ir::Range& range) {
    check_sub_group_size(range.sub_group_size);
    if (std::ranges::count(range.group_size, 0) != 0)
        throw BadInput("a group of " + sizes_text(range, range.group_size, " x ") + " work-items is empty");
    if (volume_exceeds(range.group_size, ir::max_group_size))
        throw Unsupported(fmt::format("a group of {} work-items is larger than the limit of {}",
                                      sizes_text(range, range.group_size, " x "), ir::max_group_size));
    if (volume_exceeds(range.global_size, max_items))
        throw Unsupported(fmt::format("a launch of {} work-items is larger than the limit of {}",
                                      sizes_text(range, range.global_size, " x "), max_items));
}

void check_sub_group_size(std::uint64_t size) {
    if (!std::has_single_bit(size) || size > ir::max_sub_group_size)
        throw BadInput(fmt::format("the sub-group size must be a power of two from 1 to {}, not {}",
                                   ir::max_sub_group_size, size));
}

ir::Range make_range(const LaunchSizes& given, const std::array<std::uint32_t, 3>& required) {
    constexpr std::array<ir::Index, 3> usual_group{{{64, 1, 1}, {8, 8, 1}, {4, 4, 4}}};
    ir::Range range{.sub_group_size = given.sub_group_size};
    LaunchSizes sizes = given;
    if (sizes.group_size.empty() && required[0] != 0) sizes.group_size.assign(required.begin(), required.end());
    if (sizes.unit == LaunchSizes::Unit::Problem) sizes = partitioned(sizes, range.problem);
    const bool counts_groups = sizes.unit == LaunchSizes::Unit::Groups;
    range.global_size = padded_with_ones(sizes.extent);
    range.dimensions = static_cast<unsigned>(
        std::max({std::size_t{1}, sizes.extent.size(), std::min(given.group_size.size(), sizes.group_size.size())}));
    if (!sizes.group_size.empty()) range.group_size = padded_with_ones(sizes.group_size);
    else range.group_size = counts_groups ? usual_group.at(range.dimensions - 1) : choose_group_size(range.global_size);
    for (unsigned d = 0; d < 3; ++d) {
        if (range.group_size[d] > 1) range.dimensions = std::max(range.dimensions, d + 1);
        if (counts_groups) range.global_size[d] = saturated_product(range.global_size[d], range.group_size[d]);
    }
    if (given.offset.size() > range.dimensions) throw BadInput("the global offset has more dimensions than the launch");
    std::ranges::copy(given.offset, range.offset.begin());
    for (unsigned d = 0; d < 3; ++d)
        if (range.offset[d] > UINT64_MAX - range.global_size[d])
            throw BadInput("the global offset makes an id overflow");
    check_range(range);
    return range;
}

void run_on_threads(unsigned count, const std::function<void(unsigned)>& task) {
    if (count <= 1) {
        task(0);
        return;
    }
    arena_for(count).execute([&] {
        tbb::task_group group;
        for (unsigned index = 1; index < count; ++index) group.run([&task, index] { task(index); });
        group.run_and_wait([&task] { task(0); });
    });
}

} // namespace ki::runtime
