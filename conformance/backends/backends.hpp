// The back ends that come with ki-emu, by the names that users give them.
#pragma once

#include "protocol/client.hpp"

#include <filesystem>

namespace ki::conformance {

/// How to start a back end: as `server serve NAME`, or for exec: as its own command. Throws BadInput for an unknown
/// one.
Connection connection_to(const std::string& name, const std::filesystem::path& server);
/// In the child.
std::unique_ptr<Backend> make_backend(const std::string& name);

/// What makes the ICD loader offer one driver alone, given its library or .icd file.
std::vector<std::string> environment_for_driver(const std::filesystem::path& driver);
/// Debian's Oclgrind does not register itself.
inline constexpr const char* oclgrind_driver = "/usr/lib/oclgrind/liboclgrind-rt-icd.so";

/// Those of ki-emu: every one that a kernel of the suite can need.
std::set<std::string> all_features();

std::unique_ptr<Backend> make_native_backend();
/// On the first device whose name or platform's name holds `wanted`.
std::unique_ptr<Backend> make_opencl_backend(const std::string& wanted, bool sends_spirv);
std::unique_ptr<Backend> make_cuda_backend();

} // namespace ki::conformance
