#include "ki-nvcc/toolkit.hpp"

#include "runtime/cache.hpp"
#include "support/files.hpp"
#include "support/install.hpp"

#include <fmt/format.h>

namespace ki::nvcc {

namespace fs = std::filesystem;

fs::path runtime_library() { return support::installed_opencl_driver().replace_filename("libki-cudart.so"); }

fs::path toolkit_folder(const fs::path& headers) {
    const fs::path cache = runtime::Cache::default_folder();
    fs::path root = fs::absolute(cache.empty() ? fs::temp_directory_path() / "ki-emu" : cache) / "toolkits" /
                    support::checksum(runtime_library().string() + headers.string());
    const fs::path last = root / "lib64/libcudadevrt.a";
    if (fs::exists(last)) return root;

    for (const char* folder : {"bin", "lib64", "nvvm/libdevice"}) fs::create_directories(root / folder);
    // Another compiler of a parallel build may have made them.
    std::error_code exists;
    fs::create_symlink(support::own_executable(), root / "bin/nvcc", exists);
    fs::create_directory_symlink(headers, root / "include", exists);
    // A linker reads these as scripts. The runtime has no soname, so a program finds it by this path.
    for (const char* library : {"libcudart.so", "libcudart_static.a"})
        support::write_file(root / "lib64" / library, fmt::format("INPUT(\"{}\")\n", runtime_library().string()));
    support::write_file(last, "!<arch>\n");
    return root;
}

} // namespace ki::nvcc
