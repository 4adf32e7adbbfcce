// The byte form of requests and compilations: a magic word, the format version, then the fields in order, with
// integers as LEB128.
#pragma once

#include "ir/compilation.hpp"
#include "ir/native.hpp"

#include <string>
#include <string_view>

namespace ki::ir {

/// Raise this with any change to the bytecode or to its byte form.
inline constexpr std::uint32_t format_version = 11;

std::string serialize(const CompileRequest& request);
std::string serialize(const Compilation& compilation);
std::string serialize(const native::Request& request);
std::string serialize(const native::Image& image);

/// These throw BadInput on damaged bytes. A program comes back verified.
CompileRequest read_request(std::string_view bytes);
Compilation read_compilation(std::string_view bytes);
native::Request read_native_request(std::string_view bytes);
native::Image read_image(std::string_view bytes);

} // namespace ki::ir
