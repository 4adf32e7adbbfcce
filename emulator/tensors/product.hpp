// The fast path of GEMM and matmul: tiles of the result, each from one call of the BLAS.
#pragma once

#include "tensors/call.hpp"

namespace ki::tensors {

/// The element-wise `followers` are applied to each line of the result while it is in the cache.
void compute_product(const Call& call, std::span<const Call> followers, unsigned threads);

/// For each element of a float product, in row-major order: |alpha| sum |a| |b| + |beta| |c_in|, where the size of a
/// complex number is the sum of those of its parts.
std::vector<double> magnitudes_of(const Call& call, unsigned threads);

/// How far a sum of a product's terms in any order, rounded at each step to `type`, can be from the exact one.
Real summation_error(const Call& call, Type type, Real magnitude);

} // namespace ki::tensors
