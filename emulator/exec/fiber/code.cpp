#include "exec/fiber/code.hpp"

namespace ki::fiber {

Code::Code(const ir::Kernel& kernel) : slots(ir::assign_slots(kernel)), back_edges(engine::back_edges(kernel)) {
    for (const ir::Block& block : kernel.blocks) {
        block_starts.push_back(steps.size());
        for (const ir::Instruction& instruction : block.instructions) {
            Step& step = steps.emplace_back(Step{.instruction = &instruction});
            if (!ir::is_pure(instruction.op)) continue;
            step.function = ops::function_for(instruction.op, instruction.type);
            step.result = slots.of_value[instruction.results[0]];
            for (std::size_t i = 0; i < instruction.operands.size(); ++i)
                step.operands[i] = slots.of_value[instruction.operands[i]];
        }
        steps.emplace_back();
    }
}

} // namespace ki::fiber
