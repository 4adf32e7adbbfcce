// The kernels' signatures. They come from Clang's syntax tree, since LLVM's types have no signs.
#pragma once

#include "compiler/clang/source_index.hpp"

#include <string>
#include <vector>

namespace clang {
class ASTContext;
class FunctionDecl;
} // namespace clang

namespace ki::compiler {

struct KernelDeclaration {
    std::string symbol;
    ir::Kernel kernel; ///< Without code.
    SourceIndex::Point end; ///< Its closing brace.
    std::vector<unsigned> untyped; ///< The pointers of which only their use tells what they point to.
};

/// The entry functions of C++ have this name and a number.
inline constexpr const char* entry_prefix = "ki_entry_";

/// Its symbol is left empty.
KernelDeclaration declare_kernel(const clang::FunctionDecl& function, const std::string& name);

/// In C++, these are the kernels that the entry functions call, with `names` in the same order.
std::vector<KernelDeclaration> declared_kernels(clang::ASTContext& context, const std::vector<std::string>& names);

/// The kernel that is `wanted`, or else all. A variable named `entry_prefix` may point to an instance of a template.
std::vector<KernelDeclaration> declared_cuda_kernels(clang::ASTContext& context, const std::string& wanted);

/// The functions and lambdas in a C++ source that can be kernels: they are no templates, return nothing, and are used
/// by nothing else in it.
std::vector<std::string> cpp_kernel_candidates(clang::ASTContext& context);

} // namespace ki::compiler
