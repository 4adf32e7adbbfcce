// What xsimd lacks: truth values as bits, a true fma, masked moves, gathers by byte offset, halves, SLEEF's functions.
#pragma once

#include "exec/simd/lanes/kernels.hpp"

#include <xsimd/xsimd.hpp>

#include <array>
#include <bit>
#include <cstring>

namespace ki::simd::KI_ISA {

#if defined(__AVX512F__)
using Arch = xsimd::avx512bw;
#elif defined(__AVX2__)
using Arch = xsimd::fma3<xsimd::avx2>;
#else
using Arch = xsimd::default_arch;
#endif

template <class T> using Vector = xsimd::batch<T, Arch>;
template <class T> using Truths = xsimd::batch_bool<T, Arch>;

template <class T> std::uint64_t to_bits(const Truths<T>& truths) {
#if defined(__AVX512F__)
    return truths.data;
#elif defined(__AVX2__)
    if constexpr (sizeof(T) == 4)
        return static_cast<unsigned>(_mm256_movemask_ps(reinterpret_cast<__m256>(truths.data)));
    else return static_cast<unsigned>(_mm256_movemask_pd(reinterpret_cast<__m256d>(truths.data)));
#else
    const auto lanes =
        std::bit_cast<std::array<std::conditional_t<sizeof(T) == 4, std::uint32_t, std::uint64_t>, Vector<T>::size>>(
            truths.data);
    std::uint64_t bits = 0;
    for (unsigned i = 0; i < lanes.size(); ++i) bits |= std::uint64_t{lanes[i] & 1U} << i;
    return bits;
#endif
}

/// The same order in a type that is quick to compare. With SSE and AVX2, xsimd compares unsigned lanes in halves.
template <class T> auto comparable(const Vector<T>& lanes) {
    if constexpr (std::is_unsigned_v<T> && XSIMD_WITH_SSE2 && sizeof lanes < 64)
        return Vector<std::make_signed_t<T>>((lanes ^ Vector<T>(T{1} << ((8 * sizeof(T)) - 1))).data);
    else return lanes;
}

/// Lane i takes bit `first + i`.
template <class T> Truths<T> from_bits(std::uint32_t bits, [[maybe_unused]] unsigned first) {
    using Register = typename Truths<T>::register_type;
#if defined(__AVX512F__)
    return Truths<T>(static_cast<Register>(bits >> first));
#else
    using Lane = std::conditional_t<sizeof(T) == 4, std::uint32_t, std::uint64_t>;
    std::array<Lane, Vector<T>::size> singles{};
    for (unsigned i = 0; i < singles.size(); ++i) singles[i] = Lane{1} << (first + i);
    const auto wanted = Vector<Lane>::load_unaligned(singles.data());
    return Truths<T>(reinterpret_cast<Register>(((Vector<Lane>(bits) & wanted) == wanted).data));
#endif
}

/// Rounds once. xsimd's `fma` rounds the product too on some instruction sets, such as AVX-512.
template <class T> Vector<T> fused_multiply_add(const Vector<T>& a, const Vector<T>& b, const Vector<T>& c) {
#ifdef __aarch64__
    if constexpr (sizeof(T) == 4) return vfmaq_f32(c, a, b);
    else return vfmaq_f64(c, a, b);
#else
    if constexpr (sizeof a == 64 && sizeof(T) == 4) return _mm512_fmadd_ps(a, b, c);
    else if constexpr (sizeof a == 64) return _mm512_fmadd_pd(a, b, c);
    else if constexpr (sizeof(T) == 4) return _mm256_fmadd_ps(a, b, c);
    else return _mm256_fmadd_pd(a, b, c);
#endif
}

/// Fills one block of lanes. Offsets are below 2^31.
template <class Stored, class Lane>
void gather_block(Lane* lanes, const std::byte* base, const std::uint32_t* offsets) {
#if defined(__AVX512F__)
    if constexpr (sizeof(Stored) == 4) {
        _mm512_storeu_si512(
            lanes, _mm512_mask_i32gather_epi32(_mm512_setzero_si512(), 0xffff, _mm512_loadu_si512(offsets), base, 1));
        return;
    }
#endif
#pragma GCC unroll 16
    for (unsigned i = 0; i < block_lanes; ++i) {
        Stored value;
        std::memcpy(&value, base + offsets[i], sizeof value);
        lanes[i] = value;
    }
}

inline constexpr bool has_masked_moves = sizeof(Vector<float>) >= 32;
inline constexpr bool has_quick_masked_stores = sizeof(Vector<float>) == 64;

/// Copies the `active` lanes of a block, and touches no memory of the others, unless `may_zero` lets it clear them.
template <class Lane, bool may_zero>
void move_masked([[maybe_unused]] std::byte* to, [[maybe_unused]] const std::byte* from,
                 [[maybe_unused]] std::uint16_t active) {
#pragma GCC unroll 4
    for (unsigned first = 0; first < block_lanes; first += Vector<Lane>::size) {
        [[maybe_unused]] const auto mask = from_bits<Lane>(active, first).data;
        [[maybe_unused]] void* const target = to + (first * sizeof(Lane));
        [[maybe_unused]] const void* const source = from + (first * sizeof(Lane));
#if defined(__AVX512F__)
        if constexpr (may_zero && sizeof(Lane) == 4)
            _mm512_storeu_si512(target, _mm512_maskz_loadu_epi32(mask, source));
        else if constexpr (may_zero) _mm512_storeu_si512(target, _mm512_maskz_loadu_epi64(mask, source));
        else if constexpr (sizeof(Lane) == 4) _mm512_mask_storeu_epi32(target, mask, _mm512_loadu_si512(source));
        else _mm512_mask_storeu_epi64(target, mask, _mm512_loadu_si512(source));
#elif defined(__AVX2__)
        if constexpr (may_zero)
            _mm256_storeu_si256(static_cast<__m256i*>(target),
                                _mm256_maskload_epi32(static_cast<const int*>(source), mask));
        else
            _mm256_maskstore_epi32(static_cast<int*>(target), mask,
                                   _mm256_loadu_si256(static_cast<const __m256i*>(source)));
#endif
    }
}

// A half lies in the low bits of its lane.
#if defined(__AVX512F__)
inline Vector<float> widen_halves(const Vector<std::uint32_t>& halves) {
    return _mm512_cvtph_ps(_mm512_cvtepi32_epi16(halves));
}
inline Vector<std::uint32_t> narrow_to_halves(const Vector<float>& floats) {
    return _mm512_cvtepu16_epi32(_mm512_maskz_cvtps_ph(0xffff, floats.data, _MM_FROUND_TO_NEAREST_INT));
}
inline Vector<float> demote(const Vector<double>& low, const Vector<double>& high) {
    return _mm512_insertf32x8(_mm512_castps256_ps512(_mm512_cvtpd_ps(low)), _mm512_cvtpd_ps(high), 1);
}
#elif defined(__F16C__)
inline Vector<float> widen_halves(const Vector<std::uint32_t>& halves) {
    const __m256i bits = halves & Vector<std::uint32_t>(0xffff);
    return _mm256_cvtph_ps(_mm_packus_epi32(_mm256_castsi256_si128(bits), _mm256_extracti128_si256(bits, 1)));
}
inline Vector<std::uint32_t> narrow_to_halves(const Vector<float>& floats) {
    return _mm256_cvtepu16_epi32(_mm256_cvtps_ph(floats.data, _MM_FROUND_TO_NEAREST_INT));
}
inline Vector<float> demote(const Vector<double>& low, const Vector<double>& high) {
    return _mm256_set_m128(_mm256_cvtpd_ps(high), _mm256_cvtpd_ps(low));
}
#elif defined(__aarch64__)
inline Vector<float> widen_halves(const Vector<std::uint32_t>& halves) {
    return vcvt_f32_f16(vreinterpret_f16_u16(vmovn_u32(halves)));
}
inline Vector<std::uint32_t> narrow_to_halves(const Vector<float>& floats) {
    return vmovl_u16(vreinterpret_u16_f16(vcvt_f16_f32(floats)));
}
inline Vector<float> demote(const Vector<double>& low, const Vector<double>& high) {
    return vcvt_high_f32_f64(vcvt_f32_f64(low), high);
}
#endif

template <ir::Op> struct BatchMath;

#if defined(__AVX512F__)
#define KI_SLEEF_F32(function, ulp) Sleef_finz_##function##f16_##ulp##avx512f
#define KI_SLEEF_F64(function, ulp) Sleef_finz_##function##d8_##ulp##avx512f
#elif defined(__AVX2__)
#define KI_SLEEF_F32(function, ulp) Sleef_finz_##function##f8_##ulp##avx2
#define KI_SLEEF_F64(function, ulp) Sleef_finz_##function##d4_##ulp##avx2
#elif defined(__aarch64__)
#define KI_SLEEF_F32(function, ulp) Sleef_finz_##function##f4_##ulp##advsimd
#define KI_SLEEF_F64(function, ulp) Sleef_finz_##function##d2_##ulp##advsimd
#endif

#ifdef KI_SLEEF_F32
extern "C" {
namespace sleef_f32 {
using T = Vector<float>::register_type;
#define KI_MATH(name, function, ulp, ...) T KI_SLEEF_F32(function, ulp)(__VA_ARGS__);
#include "ir/opcodes.def"
} // namespace sleef_f32
namespace sleef_f64 {
using T = Vector<double>::register_type;
#define KI_MATH(name, function, ulp, ...) T KI_SLEEF_F64(function, ulp)(__VA_ARGS__);
#include "ir/opcodes.def"
} // namespace sleef_f64
}

#define KI_MATH(name, function, ulp, ...)                                                                              \
    template <> struct BatchMath<ir::Op::name> {                                                                       \
        template <class T, class... Rest> static Vector<T> apply(const Vector<T>& x, const Rest&... rest) {            \
            if constexpr (sizeof(T) == 4) return sleef_f32::KI_SLEEF_F32(function, ulp)(x.data, rest.data...);         \
            else return sleef_f64::KI_SLEEF_F64(function, ulp)(x.data, rest.data...);                                  \
        }                                                                                                              \
    };
#include "ir/opcodes.def"
#endif

template <ir::Op op> inline constexpr bool has_batch_math = requires { sizeof(BatchMath<op>); };

} // namespace ki::simd::KI_ISA
