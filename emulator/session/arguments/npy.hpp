// NumPy's .npy files, versions 1 to 3, in either byte order and either array order. A buffer holds the array in C
// order, as numpy.ravel() gives it.
#pragma once

#include "session/arguments/buffer.hpp"

#include <filesystem>

namespace ki::session {

/// The dtype must be that of the layout's scalars, or of complex numbers with such parts. A struct of mixed types is
/// read from uint8.
Buffer read_npy(const std::filesystem::path& path, const ir::Layout& layout);

/// A vector or struct becomes the last dimension; a struct of mixed types is written as uint8.
void write_npy(const std::filesystem::path& path, const Buffer& buffer);

/// An array of numbers as its file has it, but little-endian.
struct Array {
    std::string code; ///< The dtype without its byte order, such as "f4".
    std::uint32_t element_size = 0;
    std::vector<std::uint64_t> shape;
    bool is_fortran_order = false;
    Buffer bytes;
};

Array read_any_npy(const std::filesystem::path& path);
void write_any_npy(const std::filesystem::path& path, const std::string& code, const std::vector<std::uint64_t>& shape,
                   std::span<const std::byte> bytes);

/// Throws BadInput, with advice, unless an array of this dtype can hold such elements.
void check_dtype(const std::string& code, const ir::Layout& layout);

/// "float32" for "f4".
std::string dtype_name(std::string_view code);

} // namespace ki::session
