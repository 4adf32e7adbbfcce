#include "compiler/builtins/builtins.hpp"
#include "compiler/passes/passes.hpp"

#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>

#include <map>

namespace ki::compiler {
namespace {

using namespace llvm;

std::pair<unsigned, unsigned> position(const DILocation& location) {
    return {location.getLine(), location.getColumn()};
}

/// Whether the source has `inner` between the ends of a loop, directly or through calls.
bool is_written_in(const DILocation* inner, const Loop::LocRange& loop) {
    const DILocation* start = loop.getStart();
    const DILocation* end = loop.getEnd();
    if (!start || !end) return false;
    while (inner && inner->getInlinedAt() != start->getInlinedAt()) inner = inner->getInlinedAt();
    return inner && inner->getFile() == start->getFile() && position(*start) < position(*inner) &&
           position(*inner) < position(*end);
}

class BarrierMarker {
public:
    explicit BarrierMarker(Function& function) : m_function(function), m_dominators(function), m_loops(m_dominators) {
        for (Loop* loop : m_loops.getLoopsInPreorder()) {
            m_ranges.emplace_back(loop, loop->getLocRange());
            if (any_of(*loop->getHeader(), [](const Instruction& step) { return step.hasMetadata(loops_marker); }))
                m_counted_before.insert(loop);
        }
    }

    void mark(CallInst& barrier) {
        IRBuilder<> builder(&barrier);
        SmallVector<Value*> arguments;

        for (std::uint32_t number = 0; number < m_ranges.size(); ++number) {
            const auto& [loop, range] = m_ranges[number];
            // A barrier just before a break is in the loop for the programmer, though no cycle passes through it.
            const bool is_around =
                loop->contains(&barrier) || (is_written_in(barrier.getDebugLoc(), range) &&
                                             m_dominators.dominates(loop->getHeader(), barrier.getParent()));
            if (!is_around) continue;
            arguments.push_back(builder.getInt32(number));
            arguments.push_back(builder.CreateLoad(builder.getInt32Ty(), counter(*loop)));
        }
        const FunctionCallee marker =
            m_function.getParent()->getOrInsertFunction(barrier_marker, FunctionType::get(builder.getVoidTy(), true));
        builder.CreateCall(marker, arguments)->setMetadata(loops_marker, MDNode::get(builder.getContext(), {}));
    }

    /// Items meet at `barrier` in any iteration of a loop that was made out of irreducible flow, and are in step again.
    void restart_counters_at(CallInst& barrier) {
        IRBuilder<> builder(barrier.getNextNode());
        for (Loop* loop = m_loops.getLoopFor(barrier.getParent()); loop != nullptr; loop = loop->getParentLoop())
            if (m_counters.contains(loop) && !m_counted_before.contains(loop))
                builder.CreateStore(builder.getInt32(0), m_counters[loop]);
    }

private:
    /// A variable that holds the loop's iteration, from 1.
    AllocaInst* counter(Loop& loop) {
        AllocaInst*& variable = m_counters[&loop];
        if (variable) return variable;
        IRBuilder<> builder(&m_function.getEntryBlock(), m_function.getEntryBlock().begin());
        variable = builder.CreateAlloca(builder.getInt32Ty());
        for (BasicBlock* entry : predecessors(loop.getHeader()))
            if (!loop.contains(entry)) IRBuilder<>(entry->getTerminator()).CreateStore(builder.getInt32(0), variable);
        builder.SetInsertPoint(&*loop.getHeader()->getFirstInsertionPt());
        auto* next = cast<Instruction>(
            builder.CreateAdd(builder.CreateLoad(builder.getInt32Ty(), variable), builder.getInt32(1)));
        next->setMetadata(loops_marker, MDNode::get(builder.getContext(), {}));
        builder.CreateStore(next, variable);
        return variable;
    }

    Function& m_function;
    DominatorTree m_dominators;
    LoopInfo m_loops;
    std::vector<std::pair<Loop*, Loop::LocRange>> m_ranges;
    std::map<Loop*, AllocaInst*> m_counters;
    SmallPtrSet<const Loop*, 8> m_counted_before; ///< For the barriers of all items.
};

} // namespace

void mark_barriers(Function& function, Marked which) {
    std::vector<CallInst*> of_all;
    std::vector<CallInst*> of_active;
    for (Instruction& instruction : instructions(function))
        if (const std::string name = builtin_called(instruction); may_synchronize(name))
            (concerns_active_items(name) ? of_active : of_all).push_back(cast<CallInst>(&instruction));
    const std::vector<CallInst*>& barriers = which == Marked::OfAllItems ? of_all : of_active;
    if (barriers.empty()) return;
    BarrierMarker marker(function);
    for (CallInst* barrier : barriers) marker.mark(*barrier);
    if (which == Marked::OfActiveItems)
        for (CallInst* barrier : of_all) marker.restart_counters_at(*barrier);
}

} // namespace ki::compiler
