#include "ir/program.hpp"

#include <algorithm>

namespace ki::ir {

std::span<const Parameter> Kernel::declared_parameters() const {
    return {parameters.begin(),
            std::ranges::find_if(parameters, [](const Parameter& any) { return any.member || any.variable; })};
}

std::vector<unsigned> access_kinds_by_parameter(const Kernel& kernel) {
    std::vector<unsigned> kinds(kernel.parameters.size() + 1);
    for (const Block& block : kernel.blocks) {
        for (const Instruction& instruction : block.instructions) {
            if (!is_access(instruction.op)) continue;
            const Access& access = kernel.accesses[instruction.detail];
            const std::size_t index =
                access.object == none ? kinds.size() - 1 : kernel.objects[access.object].parameter;
            if (index != none) kinds[index] |= 1U << access_kind(instruction.op, access);
        }
    }
    return kinds;
}

std::string signature(const Kernel& kernel) {
    std::string text = "kernel void " + kernel.name + "(";
    for (const Parameter& parameter : kernel.declared_parameters()) {
        if (&parameter != kernel.parameters.data()) text += ", ";
        text += parameter.declaration;
    }
    return text + ")";
}

} // namespace ki::ir
