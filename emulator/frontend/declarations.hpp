// The kernels' signatures. They come from Clang's syntax tree, since LLVM's types have no signs.
#pragma once

#include "ir/program.hpp"

#include <string>
#include <vector>

namespace clang {
class ASTContext;
}

namespace ki::frontend {

struct KernelDeclaration {
    std::string symbol;
    ir::Kernel kernel; ///< Without code.
};

std::vector<KernelDeclaration> declared_kernels(clang::ASTContext& context);

} // namespace ki::frontend
