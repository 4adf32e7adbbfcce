#pragma once

#include "ki/half.hpp"

namespace ki {
namespace detail {

template <class T> void print_one(const T& value) {
    if constexpr (std::is_convertible_v<const T&, const char*>)
        ki_builtin_printf("%s", static_cast<const char*>(value));
    else if constexpr (std::is_same_v<T, bool>) ki_builtin_printf("%s", value ? "true" : "false");
    else if constexpr (std::is_same_v<T, char>) ki_builtin_printf("%c", value);
    else if constexpr (std::is_floating_point_v<T> || is_half<T>) ki_builtin_printf("%g", static_cast<double>(value));
    else if constexpr (std::is_unsigned_v<T>) ki_builtin_printf("%llu", static_cast<unsigned long long>(value));
    else ki_builtin_printf("%lld", static_cast<long long>(value));
}

} // namespace detail

/// Prints strings, characters and numbers in order, with nothing between them. Outside a kernel it prints at once.
template <class... T> void print(const T&... values) { (detail::print_one(values), ...); }

} // namespace ki
