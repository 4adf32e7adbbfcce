// Judges a result against the one that it should be.
#pragma once

#include "tensors/call.hpp"

namespace ki::tensors {

/// For each element of the result, in row-major order: how far each of its parts may be from the exact one before its
/// last rounding, if sums are made in `accumulator`. It is empty if there is no such sum.
std::vector<Real> tolerances_of(const Call& call, Type accumulator, unsigned threads);

struct Difference {
    std::uint64_t count = 0;
    std::uint64_t total = 0;
    std::string first;

    /// "2 of the 6 elements of NAME differ; [0, 1] is 3, and should be 4"
    std::string text(const std::string& name) const;
};

/// Of tensors of one shape. Where the tolerance at a row-major position is not zero, an ulp is added for rounding.
Difference compare(const Operand& actual, const Operand& expected, const std::function<Real(std::uint64_t)>& tolerance);

} // namespace ki::tensors
