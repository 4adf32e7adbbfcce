// Oclgrind's launch files: a source file, a kernel, the global and the group size, then for each argument a header such
// as <size=64 fill=0 dump> and perhaps its values. # starts a comment.
#pragma once

#include "session/arguments/buffer.hpp"
#include "session/options/options.hpp"

namespace ki::session {

/// An argument's types come from the kernel, so until then its SPEC is its text, which starts with this.
inline constexpr char sim_spec_mark = '<';

Options load_sim(const std::filesystem::path& path);
/// Returns the contents, which may have padding after the size that the file gives.
Buffer sim_contents(const ir::Parameter& parameter, std::string_view spec);
/// Returns a buffer's bytes in the type that its header names, if that names one.
std::optional<Buffer> sim_dump(const Buffer& buffer, std::string_view spec);
std::uint64_t sim_size(std::string_view spec);

} // namespace ki::session
