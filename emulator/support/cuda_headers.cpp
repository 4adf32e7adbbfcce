#include "support/cuda_headers.hpp"

#include "support/install.hpp"
#include "support/text.hpp"

#include <fmt/format.h>

namespace ki::support {
namespace {

namespace fs = std::filesystem;

std::vector<fs::path> toolkit_folders() {
    // This one stands alone, so that an empty value chooses ki-emu's own headers.
    if (const char* chosen = std::getenv("KI_EMU_CUDA_PATH")) return {chosen};
    std::vector<fs::path> folders;
    for (const char* name : {"CUDA_PATH", "CUDA_HOME", "CUDA_ROOT", "CUDAToolkit_ROOT", "CONDA_PREFIX"})
        if (const char* folder = std::getenv(name)) folders.emplace_back(folder);
    folders.push_back(installed_headers().parent_path() / "cuda");
    std::error_code error;
    if (const char* path = std::getenv("PATH"))
        for (const fs::path folder : split(path, ':'))
            if (fs::exists(folder / "nvcc", error))
                folders.push_back(fs::canonical(folder / "nvcc", error).parent_path().parent_path());
    folders.insert(folders.end(), {"/usr/local/cuda", "/opt/cuda", "/usr"});
    return folders;
}

} // namespace

fs::path own_cuda_headers() { return installed_headers() / "ki/cuda/api"; }

fs::path cuda_headers(std::span<const std::string> include_paths) {
    std::vector<fs::path> toolkits = toolkit_folders();
    toolkits.insert(toolkits.begin(), include_paths.begin(), include_paths.end());
    std::error_code error;
    for (const fs::path& toolkit : toolkits)
        for (const char* inside : {"include", "targets/x86_64-linux/include", "targets/sbsa-linux/include", "."})
            if (!toolkit.empty() && fs::exists(toolkit / inside / "crt/host_defines.h", error))
                return fs::canonical(toolkit / inside, error);
    return own_cuda_headers();
}

std::vector<std::string> cuda_include_folders(const fs::path& headers) {
    std::vector<std::string> folders;
    // Naming /usr/include would put it before the C++ library, whose #include_next then fails.
    if (headers != "/usr/include") folders.push_back(headers);
    if (fs::exists(headers / "cccl")) folders.push_back(headers / "cccl");
    return folders;
}

std::vector<std::string> cuda_arguments(const fs::path& headers, unsigned architecture) {
    std::vector<std::string> arguments{
        "-nocudainc", "-nocudalib", "--cuda-path=/dev/null", "--cuda-feature=+ptx81",
        fmt::format("--cuda-gpu-arch=sm_{}", architecture), fmt::format("-D__CUDA_ARCH_LIST__={}0", architecture),
        "-Xclang", "-target-sdk-version=12.1", "-Xclang", "-fcuda-allow-variadic-functions",
        // nvcc accepts these.
        "-Wno-c++11-narrowing", "-Wno-register", "-Wno-non-pod-varargs", "-Wno-reserved-user-defined-literal",
        "-Wno-unknown-cuda-version", "-Wno-pass-failed", "-Wno-unused-command-line-argument", "-Wno-vla-extension",
        "-Wno-writable-strings"};
    for (const std::string& folder : cuda_include_folders(headers))
        arguments.insert(arguments.end(), {"-isystem", folder});
    arguments.insert(arguments.end(), {"-idirafter", own_cuda_headers()});
    arguments.insert(arguments.end(), {"-include", installed_headers() / "ki/cuda/prelude.h"});
    return arguments;
}

std::vector<std::string> cuda_device_arguments() {
    return {"--cuda-device-only", "-emit-llvm", "-O0", "-g", "-ffp-contract=on", "-fno-builtin-printf",
            "-fno-discard-value-names",
            // A conversion then saturates, as on a device.
            "-fno-strict-float-cast-overflow", "-Xclang", "-disable-llvm-passes", "-Xclang", "-disable-O0-optnone"};
}

} // namespace ki::support
