// Source to bytecode: parse with Clang, flatten each kernel, and lower it.
#pragma once

#include "ir/compilation.hpp"

namespace ki::compiler {

/// Faults of the source are reported in the result, not thrown.
ir::Compilation compile(const ir::CompileRequest& request);

} // namespace ki::compiler
