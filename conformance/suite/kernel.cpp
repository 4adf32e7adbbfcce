#include "suite/kernel.hpp"

#include "ir/program.hpp"
#include "suite/language.hpp"
#include "support/text.hpp"

#include <fmt/format.h>

namespace ki::conformance {
namespace {

/// Moves code so that its least indented line has `indent`.
std::string laid_out(const std::string& code, std::size_t indent) {
    std::vector<std::string_view> lines = support::lines_of(code);
    std::erase_if(lines, [](std::string_view line) { return line.find_first_not_of(' ') == line.npos; });
    std::size_t least = std::string::npos;
    for (const std::string_view line : lines) least = std::min(least, line.find_first_not_of(' '));
    std::string text;
    for (const std::string_view line : lines) text += fmt::format("{:{}}{}\n", "", indent, line.substr(least));
    return text;
}

} // namespace

std::string CaseKernel::source(Type type) const {
    const std::array<Declaration, 5> in_kernel{{
        {"i", "const u32 i = g * L + l;"},
        {"g", "const u32 g = GROUP_ID(0) + NUM_GROUPS(0) * (GROUP_ID(1) + NUM_GROUPS(1) * GROUP_ID(2));"},
        {"l", "const u32 l = LOCAL_ID(0) + LOCAL_SIZE(0) * (LOCAL_ID(1) + LOCAL_SIZE(1) * LOCAL_ID(2));"},
        {"L", "const u32 L = LOCAL_SIZE(0) * LOCAL_SIZE(1) * LOCAL_SIZE(2);"},
        {"tile", "LOCAL_ARRAY(T, tile, MAX_ITEMS);"},
    }};
    const std::array<Declaration, 2> in_file{{{"MAX_ITEMS", fmt::format("#define MAX_ITEMS {}", max_items)},
                                              {"T", fmt::format("typedef {} T;", name_of(type))}}};
    return with_declarations(
        fmt::format(
            "{}KERNEL k(GLOBAL T *out, GLOBAL const T *in, GLOBAL T *cells, GLOBAL u32 *notes, u32 n{}) {{\n{}}}\n",
            laid_out(functions, 0), parameters, with_declarations(laid_out(body, 4), in_kernel, "    ")),
        in_file, "");
}

std::vector<std::string> CaseKernel::needs(Type type, const CaseSizes& shape) const {
    const std::string code = source(type);
    const auto has = [&](const char* text) { return code.find(text) != std::string::npos; };
    const std::vector<std::pair<bool, std::string>> rows{
        {mentions(code, "f16"), "f16"},
        {mentions(code, "f64"), "f64"},
        {has("ATOMIC_") && type.size == 8, "atomics64"},
        {has("LOCAL_PARAMETER"), "launch_sized_local"},
        {has("ORDERED_"), "ordered_atomics"},
        {has("SCOPE_DEVICE"), "device_scope"},
        {has("SEQ_CST"), "seq_cst"},
        {has("PRINT"), "print"},
        {shape.unit == Launch::Unit::MaskedProblem, "masked_padding"},
        {has("SUB_GROUP"), "sub_groups"},
        {name.starts_with("sub-group/independent/"), "independent_sub_groups"},
        {has("BALLOT"), "ballot"},
        {has("SHUFFLE"), "shuffle_" + name_of(type)},
        {mentions(code, "GROUP_SUM") || mentions(code, "GROUP_MIN") || mentions(code, "GROUP_MAX"), "group_reduce"}};
    std::vector<std::string> features;
    for (const auto& [is_needed, feature] : rows)
        if (is_needed) features.push_back(feature);
    return features;
}

} // namespace ki::conformance
