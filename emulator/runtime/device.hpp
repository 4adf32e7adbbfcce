// The emulated device: its limits, and the threads that run its groups.
#pragma once

#include "ir/range.hpp"

#include <cstdint>
#include <functional>
#include <vector>

namespace ki::runtime {

inline constexpr std::uint64_t max_local_size = std::uint64_t{1} << 20U;
inline constexpr std::uint64_t max_private_size = std::uint64_t{512} << 10U; ///< Per item, as in CUDA.
inline constexpr std::uint64_t max_buffer_size = std::uint64_t{1} << 38U;
inline constexpr std::uint64_t max_items = std::uint64_t{1} << 48U;
inline constexpr unsigned max_threads = 1024;
/// While all running groups wait for others, more are started, up to this many at once.
inline constexpr unsigned max_resident_groups = 256;

/// Returns the number of processors that the process may use.
unsigned default_threads();

/// These throw BadInput for what makes no sense, and Unsupported past a limit.
void check_range(const ir::Range& range);
void check_sub_group_size(std::uint64_t size);

/// A group of up to `limit` items that leaves no remainder.
ir::Index dividing_group_size(const ir::Index& global_size, std::uint64_t limit);

/// A launch as users give it. Dimensions that are left out are 1.
struct LaunchSizes {
    enum class Unit : std::uint8_t { Groups, Items, Problem };
    Unit unit = Unit::Groups;
    std::vector<std::uint64_t> extent;
    std::vector<std::uint64_t> group_size; ///< Chosen if empty.
    ir::Padding padding = ir::Padding::Masked; ///< Of a problem.
    std::uint32_t sub_group_size = ir::default_sub_group_size;
    std::vector<std::uint64_t> offset; ///< Of the global ids.
};

/// `required` is the kernel's own group size, or zeros.
ir::Range make_range(const LaunchSizes& sizes, const std::array<std::uint32_t, 3>& required);

/// Calls `task(0)` to `task(count - 1)`, on up to `count` threads with this one among them.
void run_on_threads(unsigned count, const std::function<void(unsigned)>& task);

} // namespace ki::runtime
