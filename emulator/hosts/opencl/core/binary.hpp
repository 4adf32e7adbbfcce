// Program binaries. One holds sources or SPIR-V, their options and the files that they include, and no bytecode, so
// that every later release can load it. Its bytes are "KICL", the CRC-32 of the rest in hexadecimal, and a map in CBOR
// with a version.
#pragma once

#include "hosts/opencl/core/build_options.hpp"

namespace ki::opencl {

/// Raise this with any change to the format, and keep reading the versions from 2 on.
inline constexpr unsigned binary_version = 2;

struct Binary {
    cl_program_binary_type type = CL_PROGRAM_BINARY_TYPE_NONE;
    std::vector<Unit> units;

    std::string bytes() const;
    /// Throws CL_INVALID_BINARY.
    static Binary read(std::string_view bytes);
};

} // namespace ki::opencl
