// A kernel as the fiber engine steps through it: one flat list, with slots in place of values.
#pragma once

#include "exec/engine/turns.hpp"
#include "exec/ops/evaluate.hpp"
#include "ir/slots.hpp"

namespace ki::fiber {

struct Step {
    /// A pure instruction needs only these three.
    ops::Function function = nullptr;
    ir::SlotId result = 0;
    std::array<ir::SlotId, ir::max_arity> operands{};
    /// Null for the block's terminator.
    const ir::Instruction* instruction = nullptr;

    void compute(std::uint64_t* frame) const {
        frame[result] = function(frame[operands[0]], frame[operands[1]], frame[operands[2]]);
    }
};

struct Code {
    explicit Code(const ir::Kernel& kernel);

    ir::Slots slots;
    std::vector<engine::BackEdge> back_edges;
    std::vector<Step> steps;
    std::vector<std::size_t> block_starts;
};

} // namespace ki::fiber
