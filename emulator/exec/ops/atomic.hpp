// What each atomic operation means.
#pragma once

#include "ir/program.hpp"

#include <algorithm>
#include <atomic>
#include <bit>
#include <cmath>
#include <type_traits>
#include <utility>

namespace ki::ops {

/// Calls `action` with a value of the unsigned type that has `size` bytes.
template <class Action> auto with_size(unsigned size, Action action) {
    if (size == 4) return action(std::uint32_t{});
    if (size == 8) return action(std::uint64_t{});
    return size == 1 ? action(std::uint8_t{}) : action(std::uint16_t{});
}

/// The value that replaces `old`.
template <class T> T atomic_update(ir::AtomicOp op, T old, T value, T expected) {
    using Signed = std::make_signed_t<T>;
    // Floats have 4 or 8 bytes.
    using Float = std::conditional_t<sizeof(T) == 8, double, float>;
    using Bits = std::conditional_t<sizeof(T) == 8, std::uint64_t, std::uint32_t>;
    const auto real = [](Bits bits) { return std::bit_cast<Float>(bits); };
    switch (op) {
    case ir::AtomicOp::Add: return old + value;
    case ir::AtomicOp::Sub: return old - value;
    case ir::AtomicOp::And: return old & value;
    case ir::AtomicOp::Or: return old | value;
    case ir::AtomicOp::Xor: return old ^ value;
    case ir::AtomicOp::MinS: return static_cast<T>(std::min(static_cast<Signed>(old), static_cast<Signed>(value)));
    case ir::AtomicOp::MinU: return std::min(old, value);
    case ir::AtomicOp::MaxS: return static_cast<T>(std::max(static_cast<Signed>(old), static_cast<Signed>(value)));
    case ir::AtomicOp::MaxU: return std::max(old, value);
    case ir::AtomicOp::Exchange:
    case ir::AtomicOp::Store: return value;
    case ir::AtomicOp::Load: return old;
    case ir::AtomicOp::FloatAdd: return static_cast<T>(std::bit_cast<Bits>(real(old) + real(value)));
    case ir::AtomicOp::FloatMin:
    case ir::AtomicOp::FloatMax: {
        // A NaN gives way to a number, and -0 is below +0.
        const auto [a, b] = std::pair(real(old), real(value));
        const bool is_below = b < a || (b == a && std::signbit(b));
        return !std::isnan(b) && (std::isnan(a) || is_below == (op == ir::AtomicOp::FloatMin)) ? value : old;
    }
    case ir::AtomicOp::Increment: return old >= value ? 0 : old + 1;
    case ir::AtomicOp::Decrement: return old == 0 || old > value ? value : old - 1;
    case ir::AtomicOp::CompareExchange: return old == expected ? value : old;
    }
    return old;
}

/// Returns the old value. Only memory that other threads can reach pays for a lock.
template <class T> T atomic_apply(ir::AtomicOp op, T& cell, T value, T expected, bool is_contended) {
    if (!is_contended) return std::exchange(cell, atomic_update(op, cell, value, expected));
    const std::atomic_ref shared(cell);
    if (op == ir::AtomicOp::Add) return shared.fetch_add(value);
    T old = shared.load();
    for (;;) {
        const T next = atomic_update(op, old, value, expected);
        if (next == old || shared.compare_exchange_weak(old, next)) return old;
    }
}

} // namespace ki::ops
