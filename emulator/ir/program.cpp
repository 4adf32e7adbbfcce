#include "ir/program.hpp"

#include <algorithm>

namespace ki::ir {

std::vector<std::string_view> lines_of(std::string_view text) {
    std::vector<std::string_view> lines;
    for (;;) {
        const std::size_t end = text.find_first_of("\r\n");
        lines.push_back(text.substr(0, end));
        if (end == std::string_view::npos) return lines;
        text.remove_prefix(end + (text.substr(end, 2) == "\r\n" ? 2 : 1));
    }
}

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
