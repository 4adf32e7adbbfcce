#include "compiler/codegen/flow.hpp"

#include <algorithm>

namespace ki::codegen {
namespace {

using ir::BlockId;

bool is_cheap(const ir::Block& block, BlockId id) {
    constexpr std::size_t max_length = 24;
    const auto is_quick = [](const ir::Instruction& instruction) {
        const ir::Op op = instruction.op;
        return ir::is_pure(op) && op <= ir::Op::TestLess && (op < ir::Op::DivS || op > ir::Op::RemU) &&
               (op < ir::Op::Fmod || op > ir::Op::Ldexp);
    };
    return block.terminator.kind == ir::Terminator::Kind::Jump && block.terminator.edges[0].target > id &&
           block.instructions.size() <= max_length && std::ranges::all_of(block.instructions, is_quick);
}

} // namespace

const ir::Instruction* group_barrier_of(const ir::Kernel& kernel, BlockId block) {
    const std::vector<ir::Instruction>& instructions = kernel.blocks[block].instructions;
    const bool has_one = !instructions.empty() && instructions.back().op == ir::Op::Barrier &&
                         kernel.barriers[instructions.back().detail].scope == ir::Scope::Group;
    return has_one ? &instructions.back() : nullptr;
}

Flow::Flow(const ir::Kernel& kernel) : m_kernel(kernel), m_blocks(kernel.blocks.size() + 1) {
    m_blocks[0].is_reached = true;
    for (BlockId id = 0; id < end(); ++id) m_blocks[id].is_cheap = is_cheap(kernel.blocks[id], id);
}

BlockId Flow::next(BlockId block, BlockId target) const {
    return parked(block).empty() ? target : std::min(target, *parked(block).begin());
}

BlockId Flow::next(BlockId block) const {
    const std::vector<ir::Edge>& edges = m_kernel.blocks[block].terminator.edges;
    return next(block, std::min(edges[0].target, edges[1].target));
}

template <class Visit> void Flow::for_each_step(BlockId block, Visit visit) const {
    using Targets = std::initializer_list<BlockId>;
    const ir::Terminator& terminator = m_kernel.blocks[block].terminator;
    if (is_skippable(block) && !parked(block).empty()) visit(next(block, end()), Targets{}, false);
    if (terminator.kind == ir::Terminator::Kind::Unreachable) return;
    const bool waits = group_barrier_of(m_kernel, block) != nullptr;
    // Unless an exit counts as an arrival, all lanes are at the barrier, or the code bails out.
    if (waits && !m_kernel.sync.exits_arrive) return;
    if (waits || terminator.edges.empty()) {
        visit(next(block, end()), Targets{end()}, false);
    } else if (is_divergent(block)) {
        visit(next(block), Targets{terminator.edges[0].target, terminator.edges[1].target}, false);
    } else {
        for (const ir::Edge& edge : terminator.edges)
            visit(next(block, edge.target), Targets{edge.target},
                  next(block, edge.target) == edge.target && !may_run_empty(block));
    }
}

bool Flow::update(BlockId block, bool is_divergent) {
    bool has_changed = false;
    const auto raise = [&](bool& flag, bool value) {
        has_changed |= value && !flag;
        flag |= value;
    };
    raise(m_blocks[block].is_divergent, is_divergent);
    if (group_barrier_of(m_kernel, block) != nullptr) raise(m_blocks[block + 1].is_reached, true);
    for_each_step(block, [&](BlockId next, std::initializer_list<BlockId> targets, bool has_lanes) {
        Block& successor = m_blocks[next];
        raise(successor.is_reached, true);
        std::set<BlockId> others = parked(block);
        others.insert(targets);
        others.erase(next);
        for (const BlockId other : others) has_changed |= successor.parked.insert(other).second;
        raise(successor.may_be_empty, !has_lanes && !others.empty());
    });
    return has_changed;
}

std::vector<BlockId> Flow::phase_from(BlockId start) const {
    std::set<BlockId> found{start};
    for (std::vector<BlockId> pending{start}; !pending.empty();) {
        const BlockId block = pending.back();
        pending.pop_back();
        for_each_step(block, [&](BlockId next, std::initializer_list<BlockId>, bool) {
            if (next != end() && found.insert(next).second) pending.push_back(next);
        });
    }
    return {found.begin(), found.end()};
}

} // namespace ki::codegen
