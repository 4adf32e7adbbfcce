#include "ir/groups.hpp"

namespace ki::ir {

bool sees_groups(const Kernel& kernel) {
    const auto sees = [](const Instruction& instruction) {
        if (instruction.op != Op::Query) return effects(instruction.op).group == Effects::Group::MaySee;
        const Query query = query_of(instruction.detail);
        return query != Query::GlobalId && query != Query::GlobalSize && query != Query::GlobalOffset &&
               query != Query::WorkDim;
    };
    return std::ranges::count(kernel.objects, Space::Local, &Object::space) != 0 ||
           std::ranges::any_of(kernel.blocks,
                               [&](const Block& block) { return std::ranges::any_of(block.instructions, sees); });
}

} // namespace ki::ir
