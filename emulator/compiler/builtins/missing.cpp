#include "compiler/builtins/missing.hpp"

#include <algorithm>
#include <array>

namespace ki::compiler {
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

} // namespace

std::string_view missing_feature(std::string_view identifier) {
    const auto* found =
        std::ranges::find_if(lacks, [&](const Lack& lack) { return identifier.find(lack.word) != identifier.npos; });
    return found == lacks.end() ? std::string_view{} : found->feature;
}

} // namespace ki::compiler
