#include "frontend/dialect.hpp"

#include "ir/error.hpp"
#include "ir/features.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

namespace ki::frontend {
namespace {

struct Lack {
    std::string_view word;
    std::string_view feature;
};

constexpr std::array lacks{
    Lack{"intel_sub_group_", "Intel's sub-group functions"},
    Lack{"_depth_t", "depth images"},
    Lack{"_msaa_", "multi-sample images"},
    Lack{"read_pipe", "pipes"},
    Lack{"write_pipe", "pipes"},
    Lack{"get_pipe_", "pipes"},
    Lack{"enqueue_kernel", "device-side enqueue"},
    Lack{"queue_t", "device-side enqueue"},
};

std::string standard_of(const ir::CompileRequest& request) {
    std::string standard = request.standard.empty() ? "CL3.0" : request.standard;
    std::ranges::transform(standard, standard.begin(), [](unsigned char letter) { return std::toupper(letter); });
    constexpr std::array known{"CL1.0", "CL1.1", "CL1.2", "CL2.0", "CL3.0"};
    if (std::ranges::find(known, standard) == known.end())
        throw BadInput("unknown language standard '" + request.standard + "'; use CL1.0, CL1.1, CL1.2, CL2.0 or CL3.0");
    return standard;
}

} // namespace

// Clang's header takes a SPIR target to have every extension.
std::string prelude() {
    std::string text = "#undef __SPIR__\n"
                       "#undef __SPIR64__\n"
                       "#define __OPENCL_VERSION__ 300\n"
                       "#define __KI_EMU__ 1\n";
    for (const ir::Feature& feature : ir::features)
        if (feature.macro_from != 0)
            text +=
                fmt::format("#if __OPENCL_C_VERSION__ >= {}\n#define {} 1\n#endif\n", feature.macro_from, feature.name);
    return text + "#include <opencl-c-base.h>\n";
}

std::vector<std::string> clang_arguments(const ir::CompileRequest& request) {
    std::string enabled = "-cl-ext=-all";
    for (const ir::Feature& feature : ir::features)
        if (feature.macro_from == 0) enabled += fmt::format(",+{}", feature.name);
    std::vector<std::string> arguments{
        "-triple", "spir64-unknown-unknown", "-x", "cl", "-cl-std=" + standard_of(request), enabled,
        "-fdeclare-opencl-builtins", "-internal-isystem", KI_CLANG_INCLUDE_DIR, "-include", prelude_path, "-O0",
        "-disable-O0-optnone", "-disable-llvm-passes", "-disable-llvm-verifier", "-ffp-contract=on",
        // Otherwise a float3 is read and written as a float4.
        "-fpreserve-vec3-type",
        // Gives a body to a function that is only declared inline.
        "-fgnu89-inline", "-debug-info-kind=limited", "-fdebug-compilation-dir=.", "-ferror-limit", "20",
        "-fbracket-depth", "2048"};
    for (const std::string& define : request.defines) arguments.insert(arguments.end(), {"-D", define});
    for (const std::string& path : request.include_paths) arguments.insert(arguments.end(), {"-I", path});
    arguments.insert(arguments.end(), request.flags.begin(), request.flags.end());
    return arguments;
}

std::string_view missing_feature(std::string_view identifier) {
    const auto* found =
        std::ranges::find_if(lacks, [&](const Lack& lack) { return identifier.find(lack.word) != identifier.npos; });
    return found == lacks.end() ? std::string_view{} : found->feature;
}

} // namespace ki::frontend
