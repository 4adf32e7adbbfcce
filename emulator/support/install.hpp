// Where the parts of ki-emu are. A build folder is laid out like an installation, and either can be moved.
#pragma once

#include <filesystem>
#include <string_view>

namespace ki::support {

/// The running program, which may be a user's.
std::filesystem::path own_executable();

/// `name` is one of ki-emu's programs, such as "ki-compile".
std::filesystem::path installed_program(std::string_view name);
std::filesystem::path installed_opencl_driver();
/// The folder that holds ki/ki.hpp.
std::filesystem::path installed_headers();

/// The Clang that ki-emu was built with. Its driver finds the C++ library from this path, even if no program is there.
std::filesystem::path clang_program();
/// The folder that holds opencl-c-base.h.
std::filesystem::path clang_headers();

} // namespace ki::support
