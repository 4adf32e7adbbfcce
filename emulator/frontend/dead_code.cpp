#include "frontend/dead_code.hpp"

#include <algorithm>

namespace ki::frontend {
namespace {

bool is_removable(const ir::Instruction& instruction) {
    return ir::is_pure(instruction.op) || instruction.op == ir::Op::Query;
}

std::vector<bool> live_values(const ir::Kernel& kernel) {
    std::vector<std::vector<ir::ValueId>> inputs(kernel.value_types.size());
    std::vector<ir::ValueId> pending;
    for (const ir::Block& block : kernel.blocks) {
        for (const ir::Instruction& instruction : block.instructions) {
            auto& list = is_removable(instruction) ? inputs[instruction.results[0]] : pending;
            list.insert(list.end(), instruction.operands.begin(), instruction.operands.end());
        }
        if (block.terminator.is_conditional()) pending.push_back(block.terminator.condition);
        for (const ir::Edge& edge : block.terminator.edges)
            for (std::size_t i = 0; i < edge.arguments.size(); ++i)
                inputs[kernel.blocks[edge.target].parameters[i]].push_back(edge.arguments[i]);
    }
    std::vector<bool> live(inputs.size());
    while (!pending.empty()) {
        const ir::ValueId value = pending.back();
        pending.pop_back();
        if (live[value]) continue;
        live[value] = true;
        pending.insert(pending.end(), inputs[value].begin(), inputs[value].end());
    }
    return live;
}

} // namespace

void remove_dead_code(ir::Kernel& kernel) {
    const std::vector<bool> live = live_values(kernel);
    const auto is_dead = [&](ir::ValueId value) { return !live[value]; };
    for (ir::Block& block : kernel.blocks) {
        for (ir::Edge& edge : block.terminator.edges) {
            std::vector<ir::ValueId> kept;
            for (std::size_t i = 0; i < edge.arguments.size(); ++i)
                if (live[kernel.blocks[edge.target].parameters[i]]) kept.push_back(edge.arguments[i]);
            edge.arguments = std::move(kept);
        }
    }
    for (ir::Block& block : kernel.blocks) {
        std::erase_if(block.parameters, is_dead);
        std::erase_if(block.instructions, [&](const ir::Instruction& instruction) {
            return is_removable(instruction) && is_dead(instruction.results[0]);
        });
        for (ir::Instruction& instruction : block.instructions)
            if (ir::is_access(instruction.op)) std::ranges::replace_if(instruction.results, is_dead, ir::none);
    }
    std::erase_if(kernel.presets, [&](const ir::Preset& preset) { return is_dead(preset.value); });
}

} // namespace ki::frontend
