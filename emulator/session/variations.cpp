#include "session/variations.hpp"

#include "findings/cause.hpp"
#include "ir/image.hpp"
#include "session/compare.hpp"

#include <fmt/format.h>

namespace ki::session {

std::vector<Variation> variations_of(Variation first, const ir::Kernel& kernel, const Options& options) {
    std::vector<Variation> variations;
    for (const std::uint32_t size : options.sub_group_sizes)
        if (size != first.sub_group_size && kernel.required_sub_group_size == 0)
            variations.push_back({first.seed, size});
    for (std::uint64_t i = 1; i < options.schedules; ++i) variations.push_back({first.seed + i, first.sub_group_size});
    return variations;
}

std::string difference_text(Variation first, Variation varied) {
    return varied.seed != first.seed ? fmt::format("seed {}", varied.seed)
                                     : fmt::format("sub-group size {}", varied.sub_group_size);
}

std::optional<findings::Diagnostic> find_difference(const findings::Subject& subject, const Launch& launch,
                                                    Snapshot& results, Variation first, Variation varied,
                                                    const Options& options) {
    for (std::size_t i = 0; i < launch.arguments.size(); ++i) {
        const runtime::Argument& buffer = launch.arguments[i];
        const ir::Parameter& parameter = subject.kernel.parameters[i];
        if (parameter.space != ir::Space::Global || buffer.data == nullptr ||
            (launch.is_compared && !launch.is_compared(i)))
            continue;
        std::byte* const before = results.copy_of(buffer.data);
        if (std::equal(buffer.data, buffer.data + buffer.size, before)) continue;
        const ir::Layout layout = layout_of(parameter, buffer);
        std::optional<findings::Diagnostic> difference =
            compare(subject, i, {{buffer.data, buffer.size}, layout}, {{before, buffer.size}, layout},
                    {options.rtol, options.atol}, "before");
        if (!difference) continue;
        const bool is_reseeded = varied.seed != first.seed;
        difference->kind =
            is_reseeded ? findings::Kind::ScheduleDependentResult : findings::Kind::SubGroupDependentResult;
        difference->message = fmt::format("{} gives another result than {} {}: {}", difference_text(first, varied),
                                          is_reseeded ? "seed" : "size",
                                          is_reseeded ? first.seed : first.sub_group_size, difference->message);
        difference->notes.push_back(
            {"help",
             is_reseeded
                 ? "look for a race, or for a result that depends on the order of atomics; sums of floats need --rtol"
                 : "ask for the sub-group's size and the number of sub-groups instead of assuming them"});
        difference->cause = findings::cause_of(difference->kind, {subject.kernel.name, parameter.name});
        return difference;
    }
    return std::nullopt;
}

ir::Layout layout_of(const ir::Parameter& parameter, const runtime::Argument& argument) {
    if (parameter.is_image()) return ir::ImageLayout::from_extents(argument.extents).format.texel();
    return parameter.layout.fields.empty() ? ir::Layout{1, {{}}} : parameter.layout;
}

} // namespace ki::session
