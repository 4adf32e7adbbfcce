// Turns pure steps into vector operations, and joins these to the accesses and moves around them.
#pragma once

#include "exec/simd/trace/builder.hpp"

namespace ki::simd {

/// Called before the interpreter runs a pure step with a live operand. Returns whether it could be written as a vector
/// operation.
bool write_vector_op(const Step& step, const ir::Instruction& instruction, Interpreter& interpreter,
                     TraceBuilder& builder);

/// If the last step is the vector operation that made `value`, each of these makes it write elsewhere, and returns
/// true.
bool vector_op_into_slot(ir::SlotId value, ir::SlotId slot, Interpreter& interpreter, TraceBuilder& builder);
bool vector_op_into_memory(ir::SlotId value, const Route& route, TraceBuilder& builder);

} // namespace ki::simd
