// What build systems look for beside nvcc.
#pragma once

#include <filesystem>

namespace ki::nvcc {

std::filesystem::path runtime_library();

/// Returns a folder in the user's cache that is laid out like a CUDA toolkit, and leads to ki-nvcc, its runtime and
/// these headers.
std::filesystem::path toolkit_folder(const std::filesystem::path& headers);

} // namespace ki::nvcc
