// Gets bytecode from the cache, or from ki-compile. That is a process of its own, so that LLVM stays out of ours and
// a crash of the compiler is only an error.
#pragma once

#include "ir/compilation.hpp"

#include <atomic>
#include <filesystem>

namespace ki::runtime {

inline constexpr std::size_t max_source_size = std::size_t{64} << 20U;

/// A kernel file's text, without a byte order mark.
std::string read_source(const std::filesystem::path& path);
/// These tell the language by the file's extension, or a module by its first bytes.
ir::CompileRequest read_request(const std::filesystem::path& path);
ir::CompileRequest request_for(const std::filesystem::path& path, std::string source);

/// `name` may be empty if the source has one kernel. Only C++ needs it before compiling.
inline void name_kernel(ir::CompileRequest& request, const std::string& name) {
    if (request.language == ir::Language::Cpp) request.kernel = name;
}
const ir::Kernel& choose_kernel(const ir::Compilation& compilation, const std::string& name);

struct Compiler {
    std::filesystem::path program;
    std::filesystem::path cache_folder; ///< Empty for no cache.

    /// $KI_EMU_COMPILER or the ki-compile in `folder`, by default this executable's, and the user's cache.
    static Compiler installed(const std::filesystem::path& folder = {});

    /// Throws BadInput or Unsupported with the compiler's messages, unless the source compiles.
    ir::Compilation compile(const ir::CompileRequest& request, const std::atomic<bool>* stop = nullptr) const;
    /// The same, but faults of the source are in the result.
    ir::Compilation attempt(const ir::CompileRequest& request, const std::atomic<bool>* stop = nullptr) const;
};

} // namespace ki::runtime
