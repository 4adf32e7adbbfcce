// How Clang is told to read CUDA. NVIDIA's headers are used where they are installed; ki-emu has its own for the core.
#pragma once

#include <filesystem>
#include <span>
#include <string>
#include <vector>

namespace ki::support {

/// Returns the folder of NVIDIA's cuda_runtime.h, or else of ki-emu's. It looks among the user's own folders first.
std::filesystem::path cuda_headers(std::span<const std::string> include_paths);

std::filesystem::path own_cuda_headers();

/// The folders that nvcc searches by itself.
std::vector<std::string> cuda_include_folders(const std::filesystem::path& headers);

/// For Clang's driver, on either side. `architecture` is 75 for sm_75.
std::vector<std::string> cuda_arguments(const std::filesystem::path& headers, unsigned architecture);
/// Those that follow them for the device's side, which gives unoptimised IR.
std::vector<std::string> cuda_device_arguments();

} // namespace ki::support
