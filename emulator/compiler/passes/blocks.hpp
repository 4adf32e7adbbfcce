// The blocks of OpenCL C that a kernel can enqueue.
#pragma once

#include "compiler/clang/declarations.hpp"

#include <llvm/IR/Module.h>

namespace ki::compiler {

/// Returns a kernel for each, which takes the captures by value. Its position replaces its address in the module.
std::vector<KernelDeclaration> number_blocks(llvm::Module& module);

} // namespace ki::compiler
