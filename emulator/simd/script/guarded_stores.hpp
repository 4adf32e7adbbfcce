// A branch on data that only stores to the group's own memory, as in a sorting network, needs no branch in a script.
#pragma once

#include "simd/script/draft.hpp"

namespace ki::simd {

/// If the branch that ends `block` is one, writes its stores and returns the step where its two ways join.
const Step* write_guarded_stores(const Step& branch, ir::BlockId block, Machine& machine, Draft& draft);

} // namespace ki::simd
