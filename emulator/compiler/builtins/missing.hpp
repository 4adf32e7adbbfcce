#pragma once

#include <string_view>

namespace ki::compiler {

/// Returns the optional part of OpenCL C that a name belongs to, if ki-emu lacks that part; otherwise empty.
std::string_view missing_feature(std::string_view identifier);

} // namespace ki::compiler
