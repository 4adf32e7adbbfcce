#include "spirv/producer.hpp"

#include "support/error.hpp"
#include "support/process.hpp"

#include <fmt/format.h>

namespace ki::conformance {

std::string produce_spirv(const ir::CompileRequest& request, const std::vector<std::string>& options,
                          const std::string& version) {
    constexpr const char* translator =
        R"(clang-15 -target spir64 -Xclang -no-opaque-pointers -c -emit-llvm "$@" -x cl - -o - | )"
        R"(llvm-spirv-15 --spirv-max-version="$SPIRV_VERSION" --spirv-ext=+SPV_EXT_shader_atomic_float_add,)"
        R"(+SPV_EXT_shader_atomic_float_min_max,+SPV_KHR_subgroup_rotate - -o -)";
    const char* const chosen = std::getenv("KI_EMU_SPIRV_COMPILER");
    support::Process process{{"bash", "-o", "pipefail", "-c", chosen != nullptr ? chosen : translator, "bash", "-w",
                              "-cl-std=" + (request.standard.empty() ? "CL3.0" : request.standard)},
                             // Its lines are then those of the file.
                             fmt::format("#line 1 {:?}\n{}", request.path, request.source),
                             {"SPIRV_VERSION=" + version}};
    process.command.insert(process.command.end(), options.begin(), options.end());
    for (const std::string& define : request.defines) process.command.push_back("-D" + define);
    for (const std::string& path : request.include_paths) process.command.push_back("-I" + path);
    support::ProcessResult result = support::run(process);
    if (result.exit_status != 0) throw Unsupported("the compiler for SPIR-V failed: " + result.errors);
    return std::move(result.output);
}

} // namespace ki::conformance
