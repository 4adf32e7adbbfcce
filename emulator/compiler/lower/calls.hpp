// Lowers the calls that inlining leaves: barriers, printf, LLVM's intrinsics and OpenCL's built-ins.
#pragma once

#include "compiler/lower/values.hpp"

#include <llvm/IR/InstrTypes.h>

namespace ki::compiler {

/// Throws Unsupported for any other function.
Numbers lower_call(const llvm::CallBase& call, Builder& builder, Values& values);

/// Any of LLVM's atomic instructions.
Numbers lower_atomic(const llvm::Instruction& instruction, Builder& builder, Values& values);

} // namespace ki::compiler
