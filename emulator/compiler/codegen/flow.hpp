// The order in which a tile runs its blocks.
//
// Lanes that branch apart are parked at their targets, and the earliest block with any runs next. A branch on which all
// lanes agree stays a branch. This is partial control-flow linearisation (Moll and Hack, 2018), with a test that skips
// a block without lanes.
#pragma once

#include "ir/program.hpp"

#include <set>

namespace ki::codegen {

/// Returns the barrier of the group that ends a block, or null.
const ir::Instruction* group_barrier_of(const ir::Kernel& kernel, ir::BlockId block);

class Flow {
public:
    explicit Flow(const ir::Kernel& kernel);

    /// Works out what follows for a block's successors. Returns whether anything has changed.
    bool update(ir::BlockId block, bool is_divergent);

    /// Stands for the end of a tile's turn. Lanes that have left the kernel are parked there.
    ir::BlockId end() const { return static_cast<ir::BlockId>(m_kernel.blocks.size()); }

    bool is_reached(ir::BlockId block) const { return m_blocks[block].is_reached; }
    bool is_divergent(ir::BlockId block) const { return m_blocks[block].is_divergent; }
    /// The other blocks at which lanes may be parked while this one runs.
    const std::set<ir::BlockId>& parked(ir::BlockId block) const { return m_blocks[block].parked; }
    /// Whether a block needs the test that skips it.
    bool is_skippable(ir::BlockId block) const { return m_blocks[block].may_be_empty && !m_blocks[block].is_cheap; }
    /// Whether a block runs even without lanes, since that costs less than a mispredicted branch.
    bool may_run_empty(ir::BlockId block) const { return m_blocks[block].may_be_empty && m_blocks[block].is_cheap; }

    /// The block that runs after one whose lanes go to `target`.
    ir::BlockId next(ir::BlockId block, ir::BlockId target) const;
    /// The same after a divergent branch.
    ir::BlockId next(ir::BlockId block) const;
    /// The blocks that can run from `start` up to a barrier or the end, ascending.
    std::vector<ir::BlockId> phase_from(ir::BlockId start) const;

private:
    struct Block {
        std::set<ir::BlockId> parked;
        bool is_reached = false;
        bool is_divergent = false;
        bool may_be_empty = false;
        bool is_cheap = false;
    };

    /// Calls `visit(next, targets, has_lanes)` for each way in which a tile goes on within its phase.
    template <class Visit> void for_each_step(ir::BlockId block, Visit visit) const;

    const ir::Kernel& m_kernel;
    std::vector<Block> m_blocks;
};

} // namespace ki::codegen
