// A branch on data that only stores to the group's own memory, as in a sorting network, needs no branch in a trace.
#pragma once

#include "exec/simd/trace/builder.hpp"

namespace ki::simd {

/// If the branch that ends `block` is one, writes its stores and returns the step where its two ways join.
const Step* write_guarded_stores(const Step& branch, ir::BlockId block, Interpreter& interpreter,
                                 TraceBuilder& builder);

} // namespace ki::simd
