// The loops of a kernel, read off the order of its blocks.
#pragma once

#include "ir/program.hpp"

#include <vector>

namespace ki::ir {

/// A loop goes by its first block.
class Loops {
public:
    explicit Loops(const Kernel& kernel);

    /// The innermost loop around a block, or none.
    BlockId around(BlockId block) const { return m_around[block]; }
    BlockId parent(BlockId loop) const { return m_parent[loop]; }
    /// The block that jumps back to `loop`, or none if no loop starts there.
    BlockId latch(BlockId loop) const { return m_latch[loop]; }
    bool contains(BlockId loop, BlockId block) const {
        return loop == none || (loop <= block && block <= m_latch[loop]);
    }
    /// The outermost loop that holds `inside` and not `outside`, or none.
    BlockId outermost_apart(BlockId inside, BlockId outside) const;

private:
    std::vector<BlockId> m_around;
    std::vector<BlockId> m_parent;
    std::vector<BlockId> m_latch;
};

/// For each loop, whether it reads an atomic or volatile value, and so may be waiting for another item.
std::vector<bool> polling_loops(const Kernel& kernel, const Loops& loops);

} // namespace ki::ir
