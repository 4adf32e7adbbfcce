#include "tensors/lines.hpp"

#include "exec/ops/half.hpp"

#include <cstring>

namespace ki::tensors {
namespace {

/// A constant step lets the loop vectorise.
template <class Stored, class Visit> void for_each_element(const Line line, Visit visit) {
    if (line.step == sizeof(Stored))
        for (std::size_t i = 0; i < line.count; ++i) visit(i, line.start + (i * sizeof(Stored)));
    else
        for (std::size_t i = 0; i < line.count; ++i) visit(i, line.start + (i * line.step));
}

template <class Stored, class T, class Decode = std::identity>
void load_as(const Line& line, T* __restrict values, Decode decode = {}) {
    for_each_element<Stored>(line, [=](std::size_t i, const std::byte* element) {
        Stored stored;
        std::memcpy(&stored, element, sizeof stored);
        values[i] = static_cast<T>(decode(stored)); // NOLINT(bugprone-signed-char-misuse): it is a number.
    });
}

template <class Stored, class T, class Encode = std::identity>
void store_as(const Line& line, const T* __restrict values, Encode encode = {}) {
    for_each_element<Stored>(line, [=](std::size_t i, std::byte* element) {
        const auto stored = static_cast<Stored>(encode(values[i]));
        std::memcpy(element, &stored, sizeof stored);
    });
}

std::uint32_t to_bfloat(float value) {
    const auto bits = std::bit_cast<std::uint32_t>(value);
    return std::isnan(value) ? ((bits >> 16U) & 0x8000U) | 0x7fc0U : (bits + 0x7fffU + ((bits >> 16U) & 1U)) >> 16U;
}

} // namespace

template <class T> void load_line(const Line& line, T* values) {
    if constexpr (is_complex_number<T>) {
        if (line.type == Type::Complex64) return load_as<std::complex<float>>(line, values);
        if (line.type == Type::Complex128) return load_as<std::complex<double>>(line, values);
    } else {
        if (line.type == Type::UInt8) return load_as<std::uint8_t>(line, values);
        if (line.type == Type::Int8) return load_as<std::int8_t>(line, values);
        if (line.type == Type::UInt16) return load_as<std::uint16_t>(line, values);
        if (line.type == Type::Int16) return load_as<std::int16_t>(line, values);
        if (line.type == Type::UInt32) return load_as<std::uint32_t>(line, values);
        if (line.type == Type::Int32) return load_as<std::int32_t>(line, values);
    }
    if constexpr (std::is_floating_point_v<T>) {
        if (line.type == Type::Float32) return load_as<float>(line, values);
        if (line.type == Type::Float64) return load_as<double>(line, values);
        if (line.type == Type::Float16)
            return load_as<std::uint16_t>(line, values, [](std::uint32_t bits) { return ops::from_half(bits); });
        if (line.type == Type::BFloat16)
            return load_as<std::uint16_t>(line, values,
                                          [](std::uint32_t bits) { return std::bit_cast<float>(bits << 16U); });
    }
    for (std::size_t i = 0; i < line.count; ++i) values[i] = narrowed<T>(load(line.type, line.start + (i * line.step)));
}

template <class T> void store_line(const Line& line, const T* values) {
    if constexpr (is_complex_number<T>) {
        if (line.type == Type::Complex64) return store_as<std::complex<float>>(line, values);
        if (line.type == Type::Complex128) return store_as<std::complex<double>>(line, values);
    } else if constexpr (std::is_integral_v<T>) {
        if (row_of(line.type).digits == 32) return store_as<std::uint32_t>(line, values);
    } else {
        if (line.type == Type::Float32) return store_as<float>(line, values);
        if (line.type == Type::Float64) return store_as<double>(line, values);
        if (line.type == Type::Float16)
            return store_as<std::uint16_t>(line, values, [](T value) { return ops::to_half(value); });
        if constexpr (std::is_same_v<T, float>)
            if (line.type == Type::BFloat16)
                return store_as<std::uint16_t>(line, values, [](float value) { return to_bfloat(value); });
    }
    for (std::size_t i = 0; i < line.count; ++i) {
        if constexpr (std::is_integral_v<T>) store_wrapped(line.type, line.start + (i * line.step), values[i]);
        else store(line.type, line.start + (i * line.step), Value(values[i]));
    }
}

#define KI_LINES_OF(T)                                                                                                 \
    template void load_line(const Line&, std::add_pointer_t<T>);                                                       \
    template void store_line(const Line&, std::add_pointer_t<const T>)
KI_LINES_OF(float);
KI_LINES_OF(double);
KI_LINES_OF(std::complex<float>);
KI_LINES_OF(std::complex<double>);
KI_LINES_OF(std::uint64_t);
#undef KI_LINES_OF

} // namespace ki::tensors
