#include "ir/loops.hpp"

#include <algorithm>

namespace ki::ir {

Loops::Loops(const Kernel& kernel)
    : m_around(kernel.blocks.size(), none), m_parent(kernel.blocks.size(), none), m_latch(kernel.blocks.size(), none) {
    for (BlockId block = 0; block < kernel.blocks.size(); ++block)
        for (const Edge& edge : kernel.blocks[block].terminator.edges)
            if (edge.target <= block) m_latch[edge.target] = block;

    BlockId open = none;
    for (BlockId block = 0; block < kernel.blocks.size(); ++block) {
        while (!contains(open, block)) open = m_parent[open];
        if (m_latch[block] != none) m_parent[block] = std::exchange(open, block);
        m_around[block] = open;
    }
}

BlockId Loops::outermost_apart(BlockId inside, BlockId outside) const {
    BlockId found = none;
    for (BlockId loop = around(inside); !contains(loop, outside); loop = parent(loop)) found = loop;
    return found;
}

std::vector<bool> polling_loops(const Kernel& kernel, const Loops& loops) {
    const auto polls = [&](const Instruction& instruction) {
        if (instruction.op == Op::Atomic) return instruction.results[0] != none;
        return instruction.op == Op::Load && kernel.accesses[instruction.detail].is_volatile;
    };
    std::vector<bool> polling(kernel.blocks.size());
    for (BlockId block = 0; block < kernel.blocks.size(); ++block)
        if (std::ranges::any_of(kernel.blocks[block].instructions, polls))
            for (BlockId loop = loops.around(block); loop != none; loop = loops.parent(loop)) polling[loop] = true;
    return polling;
}

} // namespace ki::ir
