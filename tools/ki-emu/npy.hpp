// NumPy's .npy files, versions 1 to 3, in either byte order and either array order. A buffer holds the array in C
// order, as numpy.ravel() gives it.
#pragma once

#include "ki-emu/buffer.hpp"

#include <filesystem>

namespace ki::cli {

/// The dtype must be that of the layout's scalars. A struct of mixed types is read from uint8.
Buffer read_npy(const std::filesystem::path& path, const ir::Layout& layout);

/// A vector or struct becomes the last dimension; a struct of mixed types is written as uint8.
void write_npy(const std::filesystem::path& path, const Buffer& buffer);

} // namespace ki::cli
