// Where the lanes of a group are in the kernel, as long as they keep lock step.
#pragma once

#include "simd/mask.hpp"
#include "simd/plan.hpp"

namespace ki::simd {

struct Strand {
    const Step* step;
    Mask lanes;
};

struct Exit {
    const ir::Terminator* terminator;
    Mask lanes;
};

struct Split {
    const ir::Terminator* branch;
    std::array<Mask, 2> lanes; ///< By edge.
};

struct Selection {
    Mask lanes{};
    Extent extent;
};

/// A copy of the members of Machine that have these names.
struct Flow {
    Selection active;
    std::int32_t turn = 0;
    std::vector<Strand> parked;
    std::vector<Exit> exits;
    std::vector<Split> splits;
};

} // namespace ki::simd
