// Items in a loop take turns, so that one that spins on a lock lets its holder run. Each jump back uses up part of
// a turn.
#pragma once

#include "ir/loops.hpp"

#include <vector>

namespace ki::engine {

inline constexpr std::int32_t turn_length = 1 << 16;
inline constexpr unsigned max_turns_since_divergence = 64;

struct BackEdge {
    std::int32_t cost = 0; ///< Zero if the block does not jump back.
    ir::SiteId loop = ir::none;
    ir::BlockId target = ir::none;
};

/// One entry per block.
inline std::vector<BackEdge> back_edges(const ir::Kernel& kernel) {
    constexpr std::int32_t polls_per_turn = 8;
    const ir::Loops loops(kernel);
    const std::vector<bool> polling = ir::polling_loops(kernel, loops);
    std::vector<BackEdge> edges(kernel.blocks.size());
    for (ir::BlockId loop = 0; loop < kernel.blocks.size(); ++loop) {
        const ir::BlockId latch = loops.latch(loop);
        if (latch == ir::none) continue;
        edges[latch].target = loop;
        edges[latch].cost = polling[loop] ? turn_length / polls_per_turn : 1;
        // Clang places the jump back at the loop's keyword; one that was added for a do loop has no place.
        for (ir::BlockId block = latch; edges[latch].loop == ir::none && block >= loop; --block)
            edges[latch].loop = kernel.blocks[block].terminator.site;
    }
    return edges;
}

} // namespace ki::engine
