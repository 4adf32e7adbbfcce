// The OpenCL C that ki-emu accepts: versions, extensions and features.
#pragma once

#include "ir/compilation.hpp"

#include <string>
#include <string_view>
#include <vector>

namespace ki::frontend {

/// Is read before the user's source, from memory.
inline constexpr const char* prelude_path = "/<ki-emu>/prelude.h";
std::string prelude();

/// The arguments for Clang's front end. Throws BadInput for an unknown standard.
std::vector<std::string> clang_arguments(const ir::CompileRequest& request);

/// The optional part of OpenCL C that a name belongs to, if ki-emu lacks that part; otherwise empty.
std::string_view missing_feature(std::string_view identifier);

} // namespace ki::frontend
