// OpenCL C to SPIR-V by another compiler, for the conformance suite, the benchmark and the tests.
#pragma once

#include "ir/compilation.hpp"

namespace ki::conformance {

/// Runs $KI_EMU_SPIRV_COMPILER, or Clang 15 and the Khronos translator. That is a shell command which reads the source
/// and writes the module. It has the compiler's options in "$@", and the newest version that it may use, such as 1.4,
/// in $SPIRV_VERSION. Throws Unsupported with its messages if it fails.
std::string produce_spirv(const ir::CompileRequest& request, const std::vector<std::string>& options = {"-O0"},
                          const std::string& version = "1.4");

} // namespace ki::conformance
