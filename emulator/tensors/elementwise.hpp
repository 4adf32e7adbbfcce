// The fast path of leaky ReLU and convert. It gives the reference's bits, apart from the payload of a NaN.
#pragma once

#include "tensors/call.hpp"

namespace ki::tensors {

/// For `count` elements from an index on, along a dimension.
void compute_line(const Call& call, const Sizes& index, std::size_t axis, std::uint64_t count);

void compute_elementwise(const Call& call, unsigned threads);

} // namespace ki::tensors
