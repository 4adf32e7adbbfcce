#include "ir/program.hpp"

#include <algorithm>

namespace ki::ir {

std::span<const Parameter> Kernel::declared_parameters() const {
    return {parameters.begin(),
            std::ranges::find_if(parameters, [](const Parameter& any) { return any.member.has_value(); })};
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
