// Turns the checkers' bytecode into the dialect of ir/native.hpp, in which each check is a test that bails out.
//
// The code takes all that it loads to be defined, so that nearly all shadows fold away. A private object gets a second
// object, with a bit set for each that is defined, and the loads test that. Other memory is left to the Watcher. Only
// for an object that has been seen to hold undefined values do the shadows go through memory.
#pragma once

#include "exec/check/prepared.hpp"

namespace ki::native {

/// What the lowered code has built in.
struct Geometry {
    ir::Index group_size{};
    std::uint32_t sub_group_size = 0;
    bool has_remainder = false; ///< The last group of a dimension is smaller.
    bool has_padding = false; ///< That does not run.
    std::vector<bool> holds_undefined; ///< By object; only local and private ones may.

    bool has_absent_items() const { return has_remainder || has_padding; }
    bool operator==(const Geometry&) const = default;
};

struct Lowered {
    /// Its objects, accesses and barriers start with those of the prepared code. A Bound's detail numbers it.
    ir::Kernel code;
    /// The inputs are the presets of the prepared code, and then the answers to these queries.
    std::vector<std::uint32_t> queries;
    std::vector<ir::BlockId> origins; ///< By block: the one of the prepared code that it is a part of.
    /// By access: whether the Watcher has to test that it loads defined bits, or to note that it stores them.
    std::vector<bool> has_shadow;
    /// By Bound: whether it stands for an obstacle, which an interpreter would pass.
    std::vector<bool> is_obstacle;
};

Lowered lower(const check::Prepared& prepared, const Geometry& geometry);

} // namespace ki::native
