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

/// The value that replaces `old`.
template <class T> T atomic_update(ir::AtomicOp op, T old, T value, T expected) {
    using Signed = std::make_signed_t<T>;
    using Float = std::conditional_t<sizeof(T) == 4, float, double>;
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
    case ir::AtomicOp::FloatAdd: return std::bit_cast<T>(std::bit_cast<Float>(old) + std::bit_cast<Float>(value));
    case ir::AtomicOp::FloatMin:
    case ir::AtomicOp::FloatMax: {
        // A NaN gives way to a number, and -0 is below +0.
        const auto [a, b] = std::pair(std::bit_cast<Float>(old), std::bit_cast<Float>(value));
        const bool is_below = b < a || (b == a && std::signbit(b));
        return !std::isnan(b) && (std::isnan(a) || is_below == (op == ir::AtomicOp::FloatMin)) ? value : old;
    }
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
