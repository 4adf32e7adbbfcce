// Gets bytecode from the cache, or from ki-compile. That is a process of its own, so that LLVM stays out of ours and
// a crash of the compiler is only an error.
#pragma once

#include "ir/compilation.hpp"

#include <atomic>
#include <filesystem>

namespace ki::runtime {

/// These tell the language by the file's extension, or a module by its first bytes.
ir::CompileRequest read_request(const std::filesystem::path& path);
ir::CompileRequest request_for(const std::filesystem::path& path, std::string source);

/// `name` may be empty if the source has one kernel. Only C++ needs it before compiling.
inline void name_kernel(ir::CompileRequest& request, const std::string& name) {
    if (ir::row(request.language).needs_kernel_name) request.kernel = name;
}
const ir::Kernel& choose_kernel(const ir::Compilation& compilation, const std::string& name);

struct Compiler {
    std::filesystem::path program;
    std::filesystem::path cache_folder; ///< Empty for no cache.

    /// $KI_EMU_COMPILER or the installed ki-compile, with the user's cache.
    static Compiler installed(bool uses_cache = true);

    /// Throws BadInput or Unsupported with the compiler's messages, unless the source compiles.
    ir::Compilation compile(const ir::CompileRequest& request, const std::atomic<bool>* stop = nullptr) const;
    /// The same, but faults of the source are in the result.
    ir::Compilation attempt(const ir::CompileRequest& request, const std::atomic<bool>* stop = nullptr) const;
};

} // namespace ki::runtime
