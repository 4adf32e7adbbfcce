#pragma once

#include "compiler/clang/parse.hpp"

namespace ki::compiler {

/// Parses each unit of `compilation.request` in its dialect, and links them. Fills in the diagnostics, the dependencies
/// and, after an error, the status.
Parsed parse_units(llvm::LLVMContext& context, ir::Compilation& compilation);

} // namespace ki::compiler
