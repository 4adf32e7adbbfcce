// Atomics, which the active lanes make one after another.
#pragma once

#include "compiler/codegen/transfers.hpp"

namespace ki::codegen {

/// An atomic's operands and result are vectors of integers of its size.
struct Atomic {
    ir::AtomicOp op = ir::AtomicOp::Add;
    Value* values = nullptr;
    Value* expected = nullptr;
    bool is_result_used = false;
    bool is_contended = false; ///< Other threads can reach its memory.
    bool is_at_one_place = false;
};

/// Returns the old values, or null if they are not used.
Value* emit_atomic(Builder& builder, const Place& place, const Atomic& atomic);

} // namespace ki::codegen
