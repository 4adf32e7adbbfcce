// What an atomic operation or a fence orders, and for whom: OpenCL's memory orders and scopes.
#pragma once

#include <array>
#include <cstdint>
#include <string_view>

namespace ki::ir {

/// Bits of the flags of a Barrier or Fence, as in OpenCL C.
inline constexpr std::uint32_t local_fence = 1;
inline constexpr std::uint32_t global_fence = 2;
inline constexpr std::uint32_t image_fence = 4;

enum class MemoryOrder : std::uint8_t { Relaxed, Acquire, Release, AcquireRelease, Sequential };
inline constexpr std::array<std::string_view, 5> order_names{"relaxed", "acquire", "release", "acq_rel", "seq_cst"};

constexpr bool acquires(MemoryOrder order) {
    return order == MemoryOrder::Acquire || order >= MemoryOrder::AcquireRelease;
}
constexpr bool releases(MemoryOrder order) { return order >= MemoryOrder::Release; }

/// A memory scope. Each holds those before it.
enum class MemoryScope : std::uint8_t { Item, SubGroup, Group, Device };
inline constexpr std::array<std::string_view, 4> memory_scope_names{"work_item", "sub_group", "work_group", "device"};

constexpr std::string_view name(MemoryOrder order) { return order_names[static_cast<std::size_t>(order)]; }
constexpr std::string_view name(MemoryScope scope) { return memory_scope_names[static_cast<std::size_t>(scope)]; }

/// The rules of synchronisation in which languages differ. The default is OpenCL's, which is KernelIntrinsics' too. Who
/// takes part in a barrier, and what makes two arrivals the same one, goes by its ir::Scope.
struct SyncRules {
    bool exits_arrive = false; ///< An item that has left the kernel counts as present at every barrier.
    bool has_independent_lanes = false; ///< An item makes progress while others of its sub-group spin.
    bool starts_groups_in_order = false; ///< A group may wait for one with a lower id.
};

/// The default is that of OpenCL 1.x's atomics.
struct Ordering {
    MemoryOrder order = MemoryOrder::Relaxed;
    MemoryScope scope = MemoryScope::Device;
    MemoryOrder on_failure = MemoryOrder::Relaxed; ///< Of a compare-exchange.

    bool operator==(const Ordering&) const = default;
};

constexpr std::uint32_t fence_detail(MemoryOrder order, MemoryScope scope) {
    return (static_cast<std::uint32_t>(order) * 4) + static_cast<std::uint32_t>(scope);
}
constexpr Ordering fence_ordering(std::uint32_t detail) {
    return {static_cast<MemoryOrder>(detail / 4), static_cast<MemoryScope>(detail % 4)};
}

} // namespace ki::ir
