// The emulated device: its limits, and the threads that run its groups.
#pragma once

#include "ir/range.hpp"

#include <cstdint>
#include <functional>

namespace ki::runtime {

inline constexpr std::uint64_t max_local_size = std::uint64_t{1} << 20U;
inline constexpr std::uint64_t max_private_size = std::uint64_t{512} << 10U; ///< Per item, as in CUDA.
inline constexpr std::uint64_t max_buffer_size = std::uint64_t{1} << 38U;
inline constexpr std::uint64_t max_items = std::uint64_t{1} << 48U;
inline constexpr unsigned max_threads = 1024;

/// As many as the process may use.
unsigned default_threads();

/// Throws BadInput for an empty group, and Unsupported past a limit.
void check_range(const ir::Range& range);

/// A size for groups of a launch that has none: one that divides the global size, where a useful one does.
ir::Index choose_group_size(const ir::Index& global_size);

/// Calls `task(0)` to `task(count - 1)`, on up to `count` threads with this one among them.
void run_on_threads(unsigned count, const std::function<void(unsigned)>& task);

} // namespace ki::runtime
