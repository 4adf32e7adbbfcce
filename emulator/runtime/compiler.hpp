// Gets bytecode from the cache, or from ki-compile. That is a process of its own, so that LLVM stays out of ours and
// a crash of the compiler is only an error.
#pragma once

#include "ir/compilation.hpp"

#include <atomic>
#include <filesystem>

namespace ki::runtime {

inline constexpr std::size_t max_source_size = std::size_t{64} << 20U;

struct Compiler {
    std::filesystem::path program;
    std::filesystem::path cache_folder; ///< Empty for no cache.

    /// $KI_EMU_COMPILER or the ki-compile beside this executable, and the user's cache.
    static Compiler installed();

    /// Throws BadInput or Unsupported with the compiler's messages, unless the source compiles.
    ir::Compilation compile(const ir::CompileRequest& request, const std::atomic<bool>* stop = nullptr) const;
};

} // namespace ki::runtime
