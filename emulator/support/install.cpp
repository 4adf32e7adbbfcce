#include "support/install.hpp"

#include <dlfcn.h>
#include <link.h>

namespace ki::support {
namespace {

namespace fs = std::filesystem;

constexpr const char* executable_link = "/proc/self/exe";

/// This code is part of a program in PREFIX/bin or a library in PREFIX/lib.
const fs::path& prefix() {
    // It is never destroyed, since a host may call the driver while it exits.
    static const auto* const path = [] {
        Dl_info info{};
        void* module = nullptr;
        dladdr1(reinterpret_cast<void*>(&prefix), &info, &module, RTLD_DL_LINKMAP);
        const char* const name = static_cast<const link_map*>(module)->l_name;
        std::error_code ignored;
        return new fs::path(fs::canonical(*name == '\0' ? executable_link : name, ignored).parent_path().parent_path());
    }();
    return *path;
}

/// A library's path may be relative to a folder that the host later leaves, so the prefix is found on loading.
[[gnu::constructor]] void find_prefix() { prefix(); }

} // namespace

fs::path own_executable() { return fs::read_symlink(executable_link); }

fs::path installed_program(std::string_view name) { return prefix() / "bin" / name; }

fs::path installed_opencl_driver() { return prefix() / "lib" / "libki-opencl.so"; }

fs::path installed_headers() { return prefix() / "include"; }

fs::path clang_program() { return (prefix() / KI_CLANG_PROGRAM).lexically_normal(); }

fs::path clang_headers() { return (prefix() / KI_CLANG_HEADERS).lexically_normal(); }

} // namespace ki::support
