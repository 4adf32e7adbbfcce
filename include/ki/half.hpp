// IEEE binary16. Each operation on two halves is computed as float and rounded once.
#pragma once

#include "ki/detail/builtins.hpp"

#include <type_traits>

namespace ki {

struct half {
    std::uint16_t bits;

    half() = default;
    half(float value) : bits(static_cast<std::uint16_t>(ki_builtin_to_half(value))) {}
    template <class T>
        requires std::is_arithmetic_v<T>
    half(T value) : bits(static_cast<std::uint16_t>(ki_builtin_to_half_64(static_cast<double>(value)))) {}

    operator float() const { return ki_builtin_from_half(bits); }

    half operator-() const { return -float(*this); }
    half& operator+=(half other) { return *this = float(*this) + float(other); }
    half& operator-=(half other) { return *this = float(*this) - float(other); }
    half& operator*=(half other) { return *this = float(*this) * float(other); }
    half& operator/=(half other) { return *this = float(*this) / float(other); }
};

namespace detail {
template <class T>
concept is_half = std::is_same_v<T, half>;
}

// Templates, so that a half with another type goes through float without ambiguity.
template <detail::is_half T> T operator+(T a, T b) { return a += b; }
template <detail::is_half T> T operator-(T a, T b) { return a -= b; }
template <detail::is_half T> T operator*(T a, T b) { return a *= b; }
template <detail::is_half T> T operator/(T a, T b) { return a /= b; }

} // namespace ki
