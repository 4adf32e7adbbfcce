// What each built-in means, element by element. A float result is the exact one, rounded once. Integers wrap.
#pragma once

#include "tensors/call.hpp"

namespace ki::tensors {

/// No input is aliased.
void compute_reference(const Call& call);

/// Writes one element of a product to `target`.
void compute_product_at(const Call& call, const Sizes& index, std::byte* target);

/// Of set_rows, for an index of `rows`: the row that it is sent to, and the index there if that is within the data.
Real row_number_for(const Call& call, const Sizes& index);
std::optional<Sizes> destination_of(const Call& call, Sizes index);

} // namespace ki::tensors
