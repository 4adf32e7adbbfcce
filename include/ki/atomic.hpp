// Atomics on 32- and 64-bit values in global or local memory. Each is sequentially consistent, and returns the old
// value.
#pragma once

#include "ki/detail/builtins.hpp"

#include <type_traits>

namespace ki {
namespace detail {

template <class T>
concept atomic_number = std::is_arithmetic_v<T> && (sizeof(T) == 4 || sizeof(T) == 8);
template <class T>
concept atomic_integer = atomic_number<T> && std::is_integral_v<T>;
template <class T> using same = std::type_identity_t<T>;

/// Makes `operation`, which returns the old value, known to the checks of a native launch.
template <class T, class Operation>
T atomically([[maybe_unused]] const T& target, [[maybe_unused]] const atomic_effect& effect, Operation operation) {
#ifdef __KI_EMU__
    return operation();
#else
    ki_builtin_begin_atomic(&target);
    const T old = operation();
    ki_builtin_end_atomic(sizeof(T), effect);
    return old;
#endif
}

template <class T, class Operation> T updating(const T& target, Operation operation) {
    return atomically(target, atomic_effect::update, operation);
}

/// Replaces the value with `update(old)`.
template <class T, class Update> T atomic_update(T& target, Update update) {
    return updating(target, [&] {
        T old{};
        __atomic_load(&target, &old, __ATOMIC_SEQ_CST);
        for (T next = update(old);
             !__atomic_compare_exchange(&target, &old, &next, false, __ATOMIC_SEQ_CST, __ATOMIC_SEQ_CST);)
            next = update(old);
        return old;
    });
}

template <class T> T atomic_extreme(T& target, T value, bool is_max) {
#ifdef __clang__
    if constexpr (std::is_integral_v<T>)
        return updating(target, [&] {
            return is_max ? __atomic_fetch_max(&target, value, __ATOMIC_SEQ_CST)
                          : __atomic_fetch_min(&target, value, __ATOMIC_SEQ_CST);
        });
#endif
    return atomic_update(target, [=](T old) { return (is_max ? old < value : value < old) ? value : old; });
}

} // namespace detail

template <detail::atomic_number T> T atomic_load(const T& source) {
    return detail::atomically(source, detail::atomic_effect::load, [&] {
        T value{};
        __atomic_load(&source, &value, __ATOMIC_SEQ_CST);
        return value;
    });
}

template <detail::atomic_number T> T atomic_exchange(T& target, detail::same<T> value) {
    return detail::updating(target, [&] {
        T old{};
        __atomic_exchange(&target, &value, &old, __ATOMIC_SEQ_CST);
        return old;
    });
}

template <detail::atomic_number T> void atomic_store(T& target, detail::same<T> value) {
    detail::atomically(target, detail::atomic_effect::store, [&] {
        __atomic_store(&target, &value, __ATOMIC_SEQ_CST);
        return value;
    });
}

/// Stores `value` if the target has the bits of `expected`.
template <detail::atomic_number T>
T atomic_compare_exchange(T& target, detail::same<T> expected, detail::same<T> value) {
    auto effect = detail::atomic_effect::load;
    return detail::atomically(target, effect, [&] {
        if (__atomic_compare_exchange(&target, &expected, &value, false, __ATOMIC_SEQ_CST, __ATOMIC_SEQ_CST))
            effect = detail::atomic_effect::update;
        return expected;
    });
}

template <detail::atomic_number T> T atomic_add(T& target, detail::same<T> value) {
#ifndef __clang__
    if constexpr (std::is_floating_point_v<T>) return detail::atomic_update(target, [=](T old) { return old + value; });
    else
#endif
        return detail::updating(target, [&] { return __atomic_fetch_add(&target, value, __ATOMIC_SEQ_CST); });
}

template <detail::atomic_number T> T atomic_sub(T& target, detail::same<T> value) {
    if constexpr (std::is_floating_point_v<T>) return atomic_add(target, -value);
    else return detail::updating(target, [&] { return __atomic_fetch_sub(&target, value, __ATOMIC_SEQ_CST); });
}

template <detail::atomic_number T> T atomic_min(T& target, detail::same<T> value) {
    return detail::atomic_extreme(target, value, false);
}
template <detail::atomic_number T> T atomic_max(T& target, detail::same<T> value) {
    return detail::atomic_extreme(target, value, true);
}

template <detail::atomic_integer T> T atomic_and(T& target, detail::same<T> value) {
    return detail::updating(target, [&] { return __atomic_fetch_and(&target, value, __ATOMIC_SEQ_CST); });
}
template <detail::atomic_integer T> T atomic_xor(T& target, detail::same<T> value) {
    return detail::updating(target, [&] { return __atomic_fetch_xor(&target, value, __ATOMIC_SEQ_CST); });
}
template <detail::atomic_integer T> T atomic_or(T& target, detail::same<T> value) {
    return detail::updating(target, [&] { return __atomic_fetch_or(&target, value, __ATOMIC_SEQ_CST); });
}

} // namespace ki
