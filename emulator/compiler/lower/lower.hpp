// LLVM IR to bytecode.
#pragma once

#include "compiler/clang/source_index.hpp"

#include <llvm/IR/Function.h>

namespace ki::compiler {

/// Adds the code of `function`, which has been through frontend/passes, to a kernel that has only its signature.
/// `end` is the kernel's closing brace.
void lower(llvm::Function& function, const SourceIndex& index, const SourceIndex::Entry* end, bool is_for_debugging,
           ir::Kernel& kernel);

} // namespace ki::compiler
