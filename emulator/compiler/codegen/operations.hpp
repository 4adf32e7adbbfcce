// The pure operations in LLVM IR. They give the bits that exec/ops/arithmetic.hpp does, and never poison.
#pragma once

#include "compiler/codegen/builder.hpp"

namespace ki::codegen {

/// The operands are all scalars or all vectors.
Value* emit_operation(Builder& builder, ir::Op op, ir::Type type, const Values& operands);

} // namespace ki::codegen
