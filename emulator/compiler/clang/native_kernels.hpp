// The kernels that a whole C++ program passes to ki::backend::kernel().
#pragma once

#include "compiler/clang/parse.hpp"

namespace ki::compiler {

/// Each one's symbol is the position of its call in the debug information, until add_native_entries().
std::vector<KernelDeclaration> declared_native_kernels(clang::ASTContext& context);

/// Gives each kernel an entry function. A call that several instances of a template make gets none.
void add_native_entries(Parsed& parsed);

} // namespace ki::compiler
