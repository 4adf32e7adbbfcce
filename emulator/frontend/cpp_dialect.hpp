// How C++ is compiled: for the host's own target, since that is what its standard library is written for.
#pragma once

#include "ir/compilation.hpp"

#include <string>
#include <vector>

namespace ki::frontend {

/// The arguments for Clang's driver, which knows where the standard library is.
std::vector<std::string> cpp_driver_arguments(const ir::CompileRequest& request);

inline constexpr const char* entry_prefix = "ki_entry_";

/// Source that follows the user's, with one entry function per kernel expression.
std::string cpp_entries(const std::vector<std::string>& kernels);

} // namespace ki::frontend
