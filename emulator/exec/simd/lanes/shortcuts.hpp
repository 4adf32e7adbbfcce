// Quicker ways to the same bits for one block of lanes, which hold for the usual operands only.
#pragma once

#include "exec/ops/arithmetic.hpp"
#include "exec/simd/lanes/gaps.hpp"

namespace ki::simd::KI_ISA {

/// `apply(results, block, sources...)` returns whether it has computed the block.
template <ir::Op op, ir::Type type> struct Shortcut;

template <ir::Op op, ir::Type type> inline constexpr bool has_shortcut = requires { sizeof(Shortcut<op, type>); };

/// 64-bit indices are mostly small, and 32-bit division can be done on vectors.
template <ir::Op op>
    requires(op == ir::Op::DivS || op == ir::Op::DivU || op == ir::Op::RemS || op == ir::Op::RemU)
struct Shortcut<op, ir::Type::I64> {
    template <class A, class B> static bool apply(std::uint64_t* results, std::size_t block, const A& a, const B& b) {
        std::uint64_t bits = 0;
#pragma omp simd reduction(| : bits)
        for (std::size_t lane = 0; lane < block_lanes; ++lane)
            bits |= static_cast<std::uint64_t>(a.lane(block + lane) | b.lane(block + lane));
        if (bits > INT32_MAX) return false;
#pragma omp simd
        for (std::size_t lane = 0; lane < block_lanes; ++lane)
            results[lane] = static_cast<std::uint32_t>(ops::Meaning<op>::apply(
                static_cast<std::int32_t>(a.lane(block + lane)), static_cast<std::int32_t>(b.lane(block + lane))));
        return true;
    }
};

#if defined(__F16C__) || defined(__aarch64__)

// The hardware treats the payload of a NaN in its own way, so a block with one is declined.

template <> struct Shortcut<ir::Op::FromHalf, ir::Type::I32> {
    template <class A> static bool apply(float* results, std::size_t block, const A& halves) {
        std::array<Vector<float>, block_lanes / Vector<float>::size> floats;
        std::uint64_t nans = 0;
        for (unsigned i = 0; i < floats.size(); ++i) {
            floats[i] = widen_halves(halves.batch(block, i * Vector<float>::size));
            nans |= to_bits<float>(isnan(floats[i]));
        }
        if (nans != 0) return false;
        for (unsigned i = 0; i < floats.size(); ++i) floats[i].store_unaligned(results + (i * Vector<float>::size));
        return true;
    }
};

/// Rounds the floats that `compute(offset)` gives.
template <class Compute> bool narrow_block(std::uint32_t* results, Compute compute) {
    std::array<Vector<float>, block_lanes / Vector<float>::size> floats;
    std::uint64_t nans = 0;
#pragma GCC unroll 2
    for (unsigned i = 0; i < floats.size(); ++i) {
        floats[i] = compute(i * Vector<float>::size);
        nans |= to_bits<float>(isnan(floats[i]));
    }
    if (nans != 0) return false;
    for (unsigned i = 0; i < floats.size(); ++i)
        narrow_to_halves(floats[i]).store_unaligned(results + (i * Vector<float>::size));
    return true;
}

template <ir::Op op>
    requires(op == ir::Op::HalfAdd || op == ir::Op::HalfSub || op == ir::Op::HalfMul || op == ir::Op::HalfFma)
struct Shortcut<op, ir::Type::I32> {
    template <class... Sources>
    static bool apply(std::uint32_t* results, std::size_t block, const Sources&... sources) {
        return narrow_block(results,
                            [&](unsigned offset) { return compute(widen_halves(sources.batch(block, offset))...); });
    }

    static Vector<float> compute(const Vector<float>& a, const Vector<float>& b) {
        if constexpr (op == ir::Op::HalfMul) return a * b;
        else return op == ir::Op::HalfAdd ? a + b : a - b;
    }

    /// The product is exact. A sum that was rounded to what may be a tie between two halves becomes a NaN.
    static Vector<float> compute(const Vector<float>& a, const Vector<float>& b, const Vector<float>& c) {
        using Bits = Vector<std::uint32_t>;
        const Vector<float> product = a * b;
        const Vector<float> sum = product + c;
        const Bits last_bits = Bits(reinterpret_cast<Bits::register_type>(sum.data)) & Bits(0xfff);
        const Truths<float> may_tie(reinterpret_cast<Truths<float>::register_type>((last_bits == Bits(0)).data));
        const Truths<float> is_exact = (sum - product == c) & (sum - c == product);
        return select(may_tie & ~is_exact, Vector<float>(std::numeric_limits<float>::quiet_NaN()), sum);
    }
};

template <ir::Type type> struct Shortcut<ir::Op::ToHalf, type> {
    template <class A> static bool apply(std::uint32_t* results, std::size_t block, const A& source) {
        return narrow_block(results, [&](unsigned offset) {
            if constexpr (type == ir::Type::F32) return source.batch(block, offset);
            else
                return demote(rounded_to_odd(source.batch(block, offset)),
                              rounded_to_odd(source.batch(block, offset + Vector<double>::size)));
        });
    }

    /// To the precision of a float. Rounding that again gives what rounding once would.
    static Vector<double> rounded_to_odd(const Vector<double>& value) {
        using Bits = Vector<std::uint64_t>;
        const Bits dropped((std::uint64_t{1} << 29U) - 1);
        const Bits bits(reinterpret_cast<Bits::register_type>(value.data));
        return reinterpret_cast<Vector<double>::register_type>(((bits | ((bits & dropped) + dropped)) & ~dropped).data);
    }
};

#endif

} // namespace ki::simd::KI_ISA
