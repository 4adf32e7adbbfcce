// The SPECs of images and samplers.
#pragma once

#include "ir/image.hpp"

namespace ki::session {

/// image:ORDER:TYPE:SIZE[/STEP/STEP][:CONTENTS]
struct ImageSpec {
    ImageSpec(const ir::Parameter& parameter, std::string_view spec);

    ir::ImageLayout layout;
    ir::Layout texel;
    std::uint64_t texels = 0; ///< With the padding of rows and slices.
    std::string contents; ///< The SPEC of a buffer of texels, without its count.
};

/// A comma list of ir::sampler_flags.
std::uint32_t parse_sampler(std::string_view spec);

} // namespace ki::session
