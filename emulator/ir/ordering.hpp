// What an atomic operation or a fence orders, and for whom: OpenCL's memory orders and scopes.
#pragma once

#include <array>
#include <cstdint>
#include <string_view>

namespace ki::ir {

/// Bits of the flags of a Barrier or Fence, as in OpenCL C.
inline constexpr std::uint32_t local_fence = 1;
inline constexpr std::uint32_t global_fence = 2;

enum class Order : std::uint8_t { Relaxed, Acquire, Release, AcquireRelease, Sequential };
inline constexpr std::array<std::string_view, 5> order_names{"relaxed", "acquire", "release", "acq_rel", "seq_cst"};

constexpr bool acquires(Order order) { return order == Order::Acquire || order >= Order::AcquireRelease; }
constexpr bool releases(Order order) { return order >= Order::Release; }

/// A memory scope. Each holds those before it.
enum class Reach : std::uint8_t { Item, SubGroup, Group, Device };
inline constexpr std::array<std::string_view, 4> reach_names{"work_item", "sub_group", "work_group", "device"};

constexpr std::string_view name(Order order) { return order_names[static_cast<std::size_t>(order)]; }
constexpr std::string_view name(Reach reach) { return reach_names[static_cast<std::size_t>(reach)]; }

/// The default is that of OpenCL 1.x's atomics.
struct Ordering {
    Order order = Order::Relaxed;
    Reach reach = Reach::Device;
    Order on_failure = Order::Relaxed; ///< Of a compare-exchange.

    bool operator==(const Ordering&) const = default;
};

constexpr std::uint32_t fence_detail(Order order, Reach reach) {
    return (static_cast<std::uint32_t>(order) * 4) + static_cast<std::uint32_t>(reach);
}
constexpr Ordering fence_ordering(std::uint32_t detail) {
    return {static_cast<Order>(detail / 4), static_cast<Reach>(detail % 4)};
}

} // namespace ki::ir
