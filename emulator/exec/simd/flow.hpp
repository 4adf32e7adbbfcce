// Where the lanes of a group are in the kernel, as long as they keep lock step.
#pragma once

#include "exec/simd/mask.hpp"
#include "exec/simd/plan.hpp"

namespace ki::simd {

/// Lanes that have taken the same branches, and their next step.
struct Path {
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

/// A copy of the members of Interpreter that have these names.
struct Flow {
    Selection active;
    std::int32_t turn = 0;
    std::vector<Path> parked;
    std::vector<Exit> exits;
    std::vector<Split> splits;
};

} // namespace ki::simd
