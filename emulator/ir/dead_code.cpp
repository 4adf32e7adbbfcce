#include "ir/dead_code.hpp"

#include <algorithm>

namespace ki::ir {
namespace {

bool is_removable(const Kernel& kernel, const Instruction& instruction) {
    return effects(instruction.op).if_unused == Effects::IfUnused::Removed ||
           (instruction.op == Op::Barrier && kernel.barriers[instruction.detail].is_shadow);
}

std::vector<bool> live_values(const Kernel& kernel) {
    std::vector<std::vector<ValueId>> inputs(kernel.value_types.size());
    std::vector<ValueId> pending;
    for (const Block& block : kernel.blocks) {
        for (const Instruction& instruction : block.instructions) {
            if (!is_removable(kernel, instruction))
                pending.insert(pending.end(), instruction.operands.begin(), instruction.operands.end());
            else
                for (const ValueId result : instruction.results)
                    if (result != none) inputs[result] = instruction.operands;
        }
        if (block.terminator.is_conditional()) pending.push_back(block.terminator.condition);
        for (const Edge& edge : block.terminator.edges)
            for (std::size_t i = 0; i < edge.arguments.size(); ++i)
                inputs[kernel.blocks[edge.target].parameters[i]].push_back(edge.arguments[i]);
    }
    std::vector<bool> live(inputs.size());
    while (!pending.empty()) {
        const ValueId value = pending.back();
        pending.pop_back();
        if (live[value]) continue;
        live[value] = true;
        pending.insert(pending.end(), inputs[value].begin(), inputs[value].end());
    }
    return live;
}

} // namespace

void remove_dead_code(Kernel& kernel) {
    const std::vector<bool> live = live_values(kernel);
    const auto is_dead = [&](ValueId value) { return value == none || !live[value]; };
    for (Block& block : kernel.blocks) {
        for (Edge& edge : block.terminator.edges) {
            std::vector<ValueId> kept;
            for (std::size_t i = 0; i < edge.arguments.size(); ++i)
                if (live[kernel.blocks[edge.target].parameters[i]]) kept.push_back(edge.arguments[i]);
            edge.arguments = std::move(kept);
        }
    }
    for (Block& block : kernel.blocks) {
        std::erase_if(block.parameters, is_dead);
        std::erase_if(block.instructions, [&](const Instruction& instruction) {
            return is_removable(kernel, instruction) && std::ranges::all_of(instruction.results, is_dead);
        });
        for (Instruction& instruction : block.instructions)
            if (is_access(instruction.op) || is_shadow_access(instruction.op))
                std::ranges::replace_if(instruction.results, is_dead, none);
    }
    std::erase_if(kernel.presets, [&](const Preset& preset) { return is_dead(preset.value); });
}

} // namespace ki::ir
