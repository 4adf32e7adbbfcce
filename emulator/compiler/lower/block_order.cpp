#include "compiler/lower/block_order.hpp"

#include "compiler/passes/passes.hpp"

#include <llvm/Analysis/IteratedDominanceFrontier.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/PostDominators.h>
#include <llvm/IR/Dominators.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <llvm/Transforms/Utils/LoopUtils.h>

#include <map>

namespace ki::compiler {
namespace {

using namespace llvm;

/// Gives each loop one entering block and one block that jumps back, and routes its values through phi nodes.
void shape_loops(DominatorTree& dominators, LoopInfo& loops) {
    for (Loop* loop : loops.getLoopsInPreorder()) {
        if (!loop->getLoopPreheader()) InsertPreheaderForLoop(loop, &dominators, &loops, nullptr, false);
        SmallVector<BasicBlock*> latches;
        loop->getLoopLatches(latches);
        if (latches.size() > 1 || !latches[0]->getSingleSuccessor())
            SplitBlockPredecessors(loop->getHeader(), latches, "", &dominators, &loops);
    }
    for (Loop* loop : loops) formLCSSARecursively(*loop, dominators, &loops, nullptr);
}

/// A topological sort that finishes each loop before it goes on, and otherwise keeps to the order of the source.
class Sorter {
public:
    Sorter(Function& function, const LoopInfo& loops, BlockOrder& order) : m_loops(loops), m_order(order) {
        for (BasicBlock& block : function)
            m_states.insert({&block, {m_states.size(), pred_size(&block) - (loops.isLoopHeader(&block) ? 1 : 0)}});
        place(function.getEntryBlock(), nullptr);
    }

private:
    struct State {
        unsigned position = 0;
        unsigned unplaced_predecessors = 0;
    };

    void place(BasicBlock& first, const Loop* loop) {
        append(first);
        for (auto& ready = m_ready[loop]; !ready.empty();) {
            BasicBlock& block = *ready.extract(ready.begin()).mapped();
            if (m_loops.isLoopHeader(&block)) place(block, m_loops.getLoopFor(&block));
            else append(block);
        }
    }

    void append(BasicBlock& block) {
        m_order.ids[&block] = static_cast<ir::BlockId>(m_order.blocks.size());
        m_order.blocks.push_back(&block);
        for (BasicBlock* next : successors(&block)) {
            State& state = m_states[next];
            if (m_order.ids.contains(next) || --state.unplaced_predecessors != 0) continue;
            const Loop* loop = m_loops.getLoopFor(next);
            m_ready[m_loops.isLoopHeader(next) ? loop->getParentLoop() : loop].emplace(state.position, next);
        }
    }

    const LoopInfo& m_loops;
    BlockOrder& m_order;
    DenseMap<const BasicBlock*, State> m_states;
    std::map<const Loop*, std::map<unsigned, BasicBlock*>> m_ready;
};

/// A branch decides if a barrier depends on it, or a further iteration of a loop around a barrier or such a branch.
void find_deciding_branches(Function& function, const LoopInfo& loops, BlockOrder& order) {
    PostDominatorTree post_dominators(function);
    SmallPtrSet<BasicBlock*, 16> marked;
    const auto mark_latches = [&](const BasicBlock* block) {
        for (const Loop* loop = loops.getLoopFor(block); loop; loop = loop->getParentLoop())
            marked.insert(loop->getLoopLatch());
    };
    for (BasicBlock& block : function) {
        if (none_of(block, [](const Instruction& instruction) { return instruction.hasMetadata(loops_marker); }))
            continue;
        marked.insert(&block);
        mark_latches(&block);
    }
    SmallVector<BasicBlock*> deciding;
    for (std::size_t known = 0; known != marked.size(); for_each(deciding, mark_latches)) {
        known = marked.size();
        deciding.clear();
        ReverseIDFCalculator frontier(post_dominators);
        frontier.setDefiningBlocks(marked);
        frontier.calculate(deciding);
    }

    order.decides_barrier.resize(order.blocks.size());
    for (const BasicBlock* block : deciding) order.decides_barrier[order.ids[block]] = true;
    for (const BasicBlock* block : order.blocks) {
        const BasicBlock* join = post_dominators.getNode(block)->getIDom()->getBlock();
        order.rejoin.push_back(join ? order.ids[join] : ir::none);
    }
}

} // namespace

BlockOrder order_blocks(Function& function) {
    merge_straight_runs(function);
    DominatorTree dominators(function);
    LoopInfo loops(dominators);
    shape_loops(dominators, loops);

    BlockOrder order;
    const Sorter sorter(function, loops, order);
    dominators.updateDFSNumbers();
    for (BasicBlock* block : order.blocks) {
        BlockPlace place{.tree_in = dominators[block]->getDFSNumIn(), .tree_out = dominators[block]->getDFSNumOut()};
        if (const Loop* loop = loops.getLoopFor(block)) {
            place.loop = order.ids[loop->getHeader()];
            place.loop_end = order.ids[loop->getLoopLatch()];
            place.preheader = order.ids[loop->getLoopPreheader()];
        }
        order.places.push_back(place);
    }
    find_deciding_branches(function, loops, order);
    return order;
}

} // namespace ki::compiler
