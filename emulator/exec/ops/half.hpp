// IEEE binary16, written without branches on data so that loops over these functions vectorise.
#pragma once

#include <bit>
#include <cstdint>
#include <limits>
#include <type_traits>

namespace ki::ops {

inline float from_half(std::uint32_t half) {
    const std::uint32_t magnitude = half & 0x7fffU;
    const std::uint32_t rebias = (magnitude >= 0x7c00U ? 255U - 31U : 127U - 15U) << 23U;
    const float tiny = static_cast<float>(static_cast<std::int32_t>(magnitude)) * 0x1p-24F;
    const std::uint32_t bits = magnitude < 0x400U ? std::bit_cast<std::uint32_t>(tiny) : (magnitude << 13U) + rebias;
    return std::bit_cast<float>(bits | ((half & 0x8000U) << 16U));
}

/// Rounds to nearest, ties to even.
template <class Float> std::uint32_t to_half(Float value) {
    using Bits = std::conditional_t<sizeof(Float) == 4, std::uint32_t, std::uint64_t>;
    constexpr unsigned dropped = std::numeric_limits<Float>::digits - 11;
    constexpr auto bits_of = [](Float number) { return std::bit_cast<Bits>(number); };

    const Bits magnitude = bits_of(value) & ~bits_of(Float{-0.0});
    const Bits rounded = magnitude + ((Bits{1} << (dropped - 1)) - 1) + ((magnitude >> dropped) & 1U);
    const Bits normal = (rounded - bits_of(Float{0x1p-15})) >> dropped;
    // Adding a number whose last place is that of a subnormal half lets the hardware round.
    constexpr Float anchor = Float{0x1p-24} / std::numeric_limits<Float>::epsilon();
    const Bits subnormal = bits_of(std::bit_cast<Float>(magnitude) + anchor) - bits_of(anchor);
    const Bits special = magnitude > bits_of(std::numeric_limits<Float>::infinity()) ? 0x7e00U : 0x7c00U;

    const Bits finite = magnitude < bits_of(Float{0x1p-14}) ? subnormal : normal;
    const Bits sign = (bits_of(value) >> ((8 * sizeof(Float)) - 16)) & 0x8000U;
    return static_cast<std::uint32_t>(sign | (magnitude >= bits_of(Float{65520}) ? special : finite));
}

} // namespace ki::ops
