// Runs Clang, or the reader of a module: the input becomes unoptimised LLVM IR.
#pragma once

#include "frontend/declarations.hpp"
#include "frontend/source_index.hpp"
#include "ir/compilation.hpp"

#include <llvm/IR/Module.h>

#include <memory>

namespace ki::frontend {

struct Parsed {
    std::unique_ptr<llvm::Module> module; ///< Null after an error.
    std::vector<KernelDeclaration> kernels;
    SourceIndex index;
};

/// Parses and links `compilation.request`, and fills in the diagnostics, the dependencies and, after an error, the
/// status.
Parsed parse(llvm::LLVMContext& context, ir::Compilation& compilation);

} // namespace ki::frontend
