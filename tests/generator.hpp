// Random kernels that end, and have no races: nested divergent loops, breaks, switches, gotos in both directions,
// barriers, and accesses of every shape. Some diverge at a barrier, and some go out of bounds.
#pragma once

#include <cstdint>
#include <string>

namespace ki::test {

struct GeneratedKernel {
    std::string source; ///< Of a kernel named `name`, to follow generator_prelude().
    std::string name;
    std::string options;
};

std::string generator_prelude();
GeneratedKernel generate_kernel(std::uint32_t seed);

} // namespace ki::test
