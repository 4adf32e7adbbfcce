// Runs Clang on a source, as its dialect sets it up.
#pragma once

#include "compiler/clang/declarations.hpp"
#include "compiler/clang/source_index.hpp"
#include "ir/compilation.hpp"

#include <llvm/IR/Module.h>

#include <functional>
#include <memory>

namespace ki::compiler {

struct Parsed {
    std::unique_ptr<llvm::Module> module; ///< Null after an error.
    std::vector<KernelDeclaration> kernels;
    SourceIndex index;
    std::vector<KernelDeclaration> blocks; ///< As in ir::Program.
};

struct ClangSetup {
    /// Throws BadInput for options that the language does not have.
    std::vector<std::string> (*arguments)(const ir::CompileRequest& request);
    bool is_for_driver = false; ///< Whether the arguments are for Clang's driver, and not for its front end.
    std::vector<ir::SourceFile> own_files; ///< They are in memory only.
    std::vector<std::string> library_folders; ///< They count as part of the compiler.
    std::string suffix; ///< It follows the source.
    /// Names the missing part of the language that an unknown identifier belongs to, if any.
    std::string_view (*lacks)(std::string_view identifier) = nullptr;
    /// Returns why ki-emu cannot compile a source that has an error of any kind with this message; empty if that is the
    /// source's fault.
    std::string (*explain)(std::string_view message) = nullptr;
};

/// Returns the dependency on a part of the compiler, as that is now.
ir::Dependency stamped(const std::string& path);

// Each of these replaces the compilation's diagnostics and dependencies, and after an error its status.

/// Returns whether the source is valid.
bool visit_syntax(ir::Compilation& compilation, const ClangSetup& setup,
                  const std::function<void(clang::ASTContext&)>& visit);
Parsed generate_code(llvm::LLVMContext& context, ir::Compilation& compilation, SourceIndex index,
                     const ClangSetup& setup,
                     const std::function<std::vector<KernelDeclaration>(clang::ASTContext&)>& find_kernels);

} // namespace ki::compiler
