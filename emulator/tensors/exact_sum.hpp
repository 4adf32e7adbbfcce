// A sum of products with no rounding, as numbers whose bits do not overlap (Shewchuk's expansions).
#pragma once

#include "tensors/types.hpp"

#include <cmath>
#include <ranges>

namespace ki::tensors {

class ExactSum {
public:
    /// Neither factor is a product of more than two doubles, so nothing here overflows or underflows.
    void add_product(Real a, Real b) {
        if (!std::isfinite(a * b)) {
            m_special += a * b;
            return;
        }
        for (const Real left : halves(a))
            for (const Real right : halves(b))
                if (left != 0 && right != 0) add(left * right);
    }

    void add_multiple(const ExactSum& other, Real factor) {
        if (other.m_special != 0 || !std::isfinite(factor)) m_special += other.value() * factor;
        else
            for (const Real part : other.m_parts) add_product(part, factor);
    }

    /// Rounded to an odd last bit if it is not exact, so that rounding it again is like rounding once.
    Real value() const {
        if (m_special != 0) return m_special;
        Real high = 0;
        for (const Real part : std::views::reverse(m_parts)) {
            const Real low = add_to(high, part);
            if (low == 0) continue;
            const Real units = std::scalbn(high, digits - 1 - std::ilogb(high));
            return std::fmod(units, 2) != 0 ? high : std::nextafter(high, low > 0 ? Real{INFINITY} : -Real{INFINITY});
        }
        return high;
    }

private:
    static constexpr int digits = std::numeric_limits<Real>::digits;

    /// Two numbers of half the precision, whose products are exact.
    static std::array<Real, 2> halves(Real value) {
        constexpr Real splitter = static_cast<Real>(std::uint64_t{1} << ((digits + 1) / 2)) + 1;
        const Real scaled = value * splitter;
        const Real high = scaled - (scaled - value);
        return {high, value - high};
    }

    /// Returns what rounding has lost.
    static Real add_to(Real& sum, Real term) {
        const Real before = sum;
        sum += term;
        const Real taken = sum - before;
        return (before - (sum - taken)) + (term - taken);
    }

    void add(Real term) {
        std::size_t kept = 0;
        for (const Real part : m_parts)
            if (const Real lost = add_to(term, part); lost != 0) m_parts[kept++] = lost;
        m_parts.resize(kept);
        if (term != 0) m_parts.push_back(term);
    }

    std::vector<Real> m_parts; ///< Ascending in size.
    Real m_special = 0; ///< The sum of the infinities and NaNs.
};

} // namespace ki::tensors
