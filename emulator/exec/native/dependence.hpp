// What decides where each access goes, and whether each test passes.
//
// A step is *fixed* if only ids, sizes and arguments decide whether it runs and what its operands are. It then does the
// same in each launch that has those, so one launch that was checked proves it for all. If the group's id has no part
// either, one group proves it for the others.
#pragma once

#include "exec/native/lowering.hpp"

namespace ki::native {

enum Depends : std::uint8_t { on_data = 1, on_group = 2 };

/// Each entry is a sum of Depends.
struct Dependence {
    Dependence(const Lowered& lowered, std::size_t own_objects);

    std::vector<std::uint8_t> of_access;
    std::vector<std::uint8_t> of_bound;
    std::uint8_t of_barriers = 0;
    std::uint8_t of_all = 0; ///< Of all that can bail out.

    std::vector<std::uint32_t> proving_inputs; ///< Those that the fixed steps depend on.
    std::vector<std::uint32_t> steering_inputs; ///< The integers that any branch or index depends on.
};

} // namespace ki::native
