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
    Lack{"intel_sub_group_avc", "Intel's motion estimation"},
    Lack{"intel_sub_group_media", "Intel's media block functions"},
    Lack{"intel_sub_group_2d", "Intel's 2D block functions"},
    Lack{"_matrix_mad_", "Intel's matrix functions"},
    Lack{"_depth_t", "depth images"},
    Lack{"_msaa_", "multi-sample images"},
};

} // namespace

std::string_view missing_feature(std::string_view identifier) {
    const auto* found =
        std::ranges::find_if(lacks, [&](const Lack& lack) { return identifier.find(lack.word) != identifier.npos; });
    return found == lacks.end() ? std::string_view{} : found->feature;
}

} // namespace ki::compiler
