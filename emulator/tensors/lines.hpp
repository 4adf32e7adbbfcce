// Moves a line of a tensor's elements to and from an array of a type to compute in.
#pragma once

#include "tensors/types.hpp"

namespace ki::tensors {

struct Line {
    Type type;
    std::byte* start;
    std::uint64_t step; ///< In bytes.
    std::size_t count;
};

/// T is float, double, a std::complex of those, or std::uint64_t, in which integers wrap. It holds the line's values.
template <class T> void load_line(const Line& line, T* values);
/// As store() or store_wrapped() do.
template <class T> void store_line(const Line& line, const T* values);

template <class T> inline constexpr bool is_complex_number = requires(T value) { value.imag(); };

template <class T> T narrowed(Value value) {
    if constexpr (std::is_integral_v<T>) return wrapped(value.real());
    else if constexpr (is_complex_number<T>) return T(value);
    else return static_cast<T>(value.real());
}

} // namespace ki::tensors
