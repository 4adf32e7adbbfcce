// One interface to the parts of Clang that differ between the versions that ki-emu builds with.
#pragma once

#include <clang/AST/Attr.h>
#include <clang/Frontend/CompilerInstance.h>
#include <llvm/Config/llvm-config.h>

#if LLVM_VERSION_MAJOR >= 22
#include <clang/Driver/CreateInvocationFromArgs.h>
#endif

namespace ki::compiler {

#if LLVM_VERSION_MAJOR >= 21
using KernelAttribute = clang::DeviceKernelAttr;
#else
using KernelAttribute = clang::OpenCLKernelAttr;
#endif

/// Takes an attribute such as reqd_work_group_size.
std::array<std::uint32_t, 3> sizes_in(const auto& attribute, [[maybe_unused]] const clang::ASTContext& context) {
    const auto value = [&](auto size) -> std::uint32_t {
        if constexpr (std::is_pointer_v<decltype(size)>) return size->EvaluateKnownConstInt(context).getZExtValue();
        else return size;
    };
    return {value(attribute.getXDim()), value(attribute.getYDim()), value(attribute.getZDim())};
}

/// In the form that a printer of diagnostics takes.
inline decltype(auto) diagnostic_options(clang::CompilerInstance& compiler) {
#if LLVM_VERSION_MAJOR >= 21
    return compiler.getDiagnosticOpts();
#else
    return &compiler.getDiagnosticOpts();
#endif
}

/// The compiler comes to own the consumer.
inline void create_diagnostics(clang::CompilerInstance& compiler, clang::DiagnosticConsumer* consumer) {
#if LLVM_VERSION_MAJOR >= 22
    compiler.setVirtualFileSystem(llvm::vfs::getRealFileSystem());
#endif
#if LLVM_VERSION_MAJOR == 20 || LLVM_VERSION_MAJOR == 21
    compiler.createDiagnostics(*llvm::vfs::getRealFileSystem(), consumer);
#else
    compiler.createDiagnostics(consumer);
#endif
}

inline void create_file_manager(clang::CompilerInstance& compiler,
                                const llvm::IntrusiveRefCntPtr<llvm::vfs::FileSystem>& files) {
#if LLVM_VERSION_MAJOR >= 22
    compiler.setVirtualFileSystem(files);
    compiler.createFileManager();
#else
    compiler.createFileManager(files);
#endif
}

/// The source index knows the code from a macro's arguments by the place of the macro's use.
inline void place_macros_at_their_use([[maybe_unused]] clang::CompilerInstance& compiler) {
#if LLVM_VERSION_MAJOR >= 22
    compiler.getCodeGenOpts().DebugInfoMacroExpansionLoc = true;
#endif
}

/// Otherwise a float3 is read and written as a float4.
inline void preserve_vectors_of_three(clang::CompilerInstance& compiler) {
#if LLVM_VERSION_MAJOR >= 20
    compiler.getLangOpts().PreserveVec3Type = true;
#else
    compiler.getCodeGenOpts().PreserveVec3Type = true;
#endif
}

} // namespace ki::compiler
