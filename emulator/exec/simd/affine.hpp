// Integer operations on affine registers that need no lanes. Each gives exactly what the lanes would, or declines.
#pragma once

#include "exec/ops/arithmetic.hpp"
#include "exec/simd/registers.hpp"

#include <algorithm>

namespace ki::simd {

/// The values of a register over the box of an extent, as true integers.
struct Interval {
    std::int64_t corner;
    std::int64_t low;
    std::int64_t high;
};

/// Fails if the value wraps around within the box, or is too large to reason about. The box has at most `rank`.
template <bool is_wide, unsigned rank = 3>
bool find_interval(const Register& value, bool is_signed, const Extent& extent, Interval& interval) {
    std::uint64_t corner = value.base;
    std::int64_t below = 0;
    std::int64_t above = 0;
    const auto add = [&](unsigned d) {
        const std::int64_t step = value.steps[d];
        if (is_wide && (step > std::int64_t{1} << 40U || step < -(std::int64_t{1} << 40U))) return false;
        corner += static_cast<std::uint64_t>(step * extent.corner[d]);
        const std::int64_t change = step * extent.reach[d];
        below += std::min<std::int64_t>(change, 0);
        above += std::max<std::int64_t>(change, 0);
        return true;
    };
    const auto spans = [&](unsigned dimensions) { return rank >= dimensions && extent.rank >= dimensions; };
    if (value.shape == Affine && (!add(0) || (spans(2) && !add(1)) || (spans(3) && !add(2)))) return false;
    if constexpr (is_wide) {
        const auto start = static_cast<std::int64_t>(corner);
        if (start > std::int64_t{1} << 62U || start < -(std::int64_t{1} << 62U)) return false;
        interval = {start, start + below, start + above};
        return is_signed || interval.low >= 0;
    } else {
        const std::int64_t least = is_signed ? INT32_MIN : 0;
        const std::int64_t start = least + static_cast<std::uint32_t>(corner - static_cast<std::uint64_t>(least));
        interval = {start, start + below, start + above};
        return interval.low >= least && interval.high <= least + std::int64_t{UINT32_MAX};
    }
}

namespace affine {

using ir::Op;

inline std::uint64_t step_of(const Register& value, unsigned d) {
    return value.shape == Uniform ? 0 : static_cast<std::uint64_t>(value.steps[d]);
}

/// `step(d)` gives the step in each dimension. `result` may be an operand.
template <bool is_wide, class Step> bool set(Register& result, std::uint64_t base, Step step) {
    const auto cut = [](std::uint64_t bits) {
        return is_wide ? static_cast<std::int64_t>(bits) : static_cast<std::int32_t>(bits);
    };
    result.set_affine(is_wide ? base : static_cast<std::uint32_t>(base), {cut(step(0)), cut(step(1)), cut(step(2))});
    return true;
}

template <bool is_wide> bool scale(Register& result, const Register& value, std::uint64_t factor) {
    return set<is_wide>(result, value.base * factor, [&](unsigned d) { return step_of(value, d) * factor; });
}

template <bool is_wide> bool shift_by(Register& result, const Register& value, std::uint64_t added) {
    return set<is_wide>(result, value.base + added, [&](unsigned d) { return step_of(value, d); });
}

inline bool widen(Register& result, const Register& value, bool is_signed, const Extent& extent) {
    Interval interval{};
    if (!find_interval<false>(value, is_signed, extent, interval)) return false;
    std::int64_t base = interval.corner;
    for (unsigned d = 0; d < 3; ++d) base -= value.steps[d] * extent.corner[d];
    result.set_affine(static_cast<std::uint64_t>(base), value.steps);
    return true;
}

/// Quotients and remainders, where all lanes have the same quotient.
template <bool is_wide>
bool divide(Register& result, const Register& value, bool is_signed, std::uint64_t divisor, bool wants_remainder,
            const Extent& extent) {
    Interval interval{};
    if (divisor == 0 || divisor >> (is_wide ? 63U : 31U) != 0 ||
        !find_interval<is_wide>(value, is_signed, extent, interval) || interval.low < 0 ||
        static_cast<std::uint64_t>(interval.high - interval.low) >= divisor)
        return false;
    const std::uint64_t quotient = static_cast<std::uint64_t>(interval.low) / divisor;
    if (static_cast<std::uint64_t>(interval.high) - (quotient * divisor) >= divisor) return false;
    if (wants_remainder) return shift_by<is_wide>(result, value, 0 - (quotient * divisor));
    result.set_uniform(quotient);
    return true;
}

/// Sets the bits of the lanes below `split` to `below`, and the others to its opposite.
inline bool set_threshold(Register& result, std::int64_t split, bool below, const Extent& extent) {
    auto* words = static_cast<std::uint64_t*>(result.set_varying());
    for (std::uint32_t word = extent.begin / word_lanes; word * word_lanes < extent.end; ++word)
        words[word] = lanes_below(static_cast<std::uint32_t>(split), word) ^ (below ? 0 : ~std::uint64_t{0});
    return true;
}

/// a < b, or a <= b.
inline bool order(Register& result, const Register& a, const Interval& left, const Register& b, const Interval& right,
                  bool or_equal, const Extent& extent) {
    const std::int64_t slack = or_equal ? 1 : 0;
    if (left.high < right.low + slack || left.low >= right.high + slack) {
        result.set_uniform(left.high < right.low + slack ? 1 : 0);
        return true;
    }
    // Along one row, an id against a limit is a run of lanes.
    if (extent.reach[1] != 0 || extent.reach[2] != 0) return false;
    if (b.shape == Uniform && a.steps[0] == 1)
        return set_threshold(result, extent.box_first + right.low + slack - left.low, true, extent);
    if (a.shape == Uniform && b.steps[0] == 1)
        return set_threshold(result, extent.box_first + left.low + 1 - slack - right.low, false, extent);
    return false;
}

template <Op op, bool is_wide>
[[gnu::flatten]] bool by_intervals(Register& result, const Register& a, const Register& b, const Extent& extent) {
    constexpr bool is_signed = (ops::Meaning<op>::traits & ops::Signed) != 0 || op == Op::Eq || op == Op::Ne;
    Interval left{};
    Interval right{};
    if (!find_interval<is_wide>(a, is_signed, extent, left) || !find_interval<is_wide>(b, is_signed, extent, right))
        return false;
    if constexpr (op == Op::Eq || op == Op::Ne) {
        const bool are_apart = left.high < right.low || right.high < left.low;
        if (!are_apart && (left.low != left.high || right.low != right.high)) return false;
        result.set_uniform(are_apart == (op == Op::Ne) ? 1 : 0);
        return true;
    } else if constexpr (ir::result_type(op, ir::Type::I32) == ir::Type::Bool) {
        return order(result, a, left, b, right, op == Op::LeS || op == Op::LeU, extent);
    } else {
        if (left.high > right.low && right.high > left.low) return false;
        return shift_by<is_wide>(result, (left.high <= right.low) == (op == Op::MinS || op == Op::MinU) ? a : b, 0);
    }
}

template <Op op, Op... any> inline constexpr bool is_one_of = ((op == any) || ...);

/// No operand is varying, and not all are uniform. Returns whether `result` was set.
template <Op op, ir::Type type>
bool apply(Register& result, const Register& a, const Register& b, const Extent& extent) {
    constexpr bool is_wide = ir::is_wide(type);
    constexpr bool is_signed = (ops::Meaning<op>::traits & ops::Signed) != 0;
    [[maybe_unused]] const std::uint64_t power = std::uint64_t{1} << (b.base & (is_wide ? 63U : 31U));
    if constexpr (!ir::is_integer(type)) {
        return false;
    } else if constexpr (op == Op::Add) {
        return set<is_wide>(result, a.base + b.base, [&](unsigned d) { return step_of(a, d) + step_of(b, d); });
    } else if constexpr (op == Op::Sub) {
        return set<is_wide>(result, a.base - b.base, [&](unsigned d) { return step_of(a, d) - step_of(b, d); });
    } else if constexpr (op == Op::Mul) {
        return b.shape == Uniform ? scale<is_wide>(result, a, b.base)
                                  : a.shape == Uniform && scale<is_wide>(result, b, a.base);
    } else if constexpr (op == Op::Shl) {
        return b.shape == Uniform && scale<is_wide>(result, a, power);
    } else if constexpr (op == Op::Wrap) {
        return shift_by<false>(result, a, 0);
    } else if constexpr (is_one_of<op, Op::ExtendS, Op::ExtendU>) {
        return widen(result, a, is_signed, extent);
    } else if constexpr (is_one_of<op, Op::ShrS, Op::ShrU>) {
        return b.shape == Uniform && divide<is_wide>(result, a, is_signed, power, false, extent);
    } else if constexpr (is_one_of<op, Op::DivS, Op::DivU, Op::RemS, Op::RemU>) {
        return b.shape == Uniform &&
               divide<is_wide>(result, a, is_signed, b.base, is_one_of<op, Op::RemS, Op::RemU>, extent);
    } else if constexpr (op == Op::And) {
        return b.shape == Uniform && (b.base & (b.base + 1)) == 0 &&
               divide<is_wide>(result, a, false, b.base + 1, true, extent);
    } else if constexpr (is_one_of<op, Op::Eq, Op::Ne, Op::LtS, Op::LtU, Op::LeS, Op::LeU, Op::MinS, Op::MinU, Op::MaxS,
                                   Op::MaxU>) {
        return by_intervals<op, is_wide>(result, a, b, extent);
    } else {
        return false;
    }
}

/// Whether a test holds in all lanes, as far as the operands' intervals tell.
template <Op op, bool is_wide> bool passes(const Register& a, const Register& b, const Extent& extent) {
    Interval x{};
    Interval y{};
    if (!find_interval<is_wide>(a, op != Op::TestLess, extent, x) ||
        !find_interval<is_wide>(b, op != Op::TestLess, extent, y))
        return false;
    const auto fits = [](__int128_t value) {
        return is_wide ? value == static_cast<std::int64_t>(value) : value == static_cast<std::int32_t>(value);
    };
    const auto [low, high] = std::pair<__int128_t, __int128_t>(x.low, x.high);
    if constexpr (op == Op::TestAdd) return fits(low + y.low) && fits(high + y.high);
    else if constexpr (op == Op::TestSub) return fits(low - y.high) && fits(high - y.low);
    else if constexpr (op == Op::TestLess) return x.high < y.low;
    else return fits(low * y.low) && fits(low * y.high) && fits(high * y.low) && fits(high * y.high);
}

} // namespace affine
} // namespace ki::simd
