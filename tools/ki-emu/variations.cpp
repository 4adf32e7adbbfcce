#include "ki-emu/variations.hpp"

#include "ki-emu/compare.hpp"

#include <fmt/format.h>

namespace ki::cli {

std::vector<Options> variations_of(const Options& options) {
    Options base = options;
    base.data_seed = options.seed_of_data();
    base.repeat = 1;
    base.settings.is_profiled = false;
    std::vector<Options> variations;
    for (const std::uint32_t size : options.more_sub_group_sizes)
        variations.emplace_back(base).shape.sub_group_size = size;
    for (std::uint64_t i = 1; i < options.schedules; ++i) variations.emplace_back(base).settings.seed += i;
    return variations;
}

std::optional<report::Diagnostic> compare_trials(const Trial& first, const Trial& varied) {
    const Options& before = first.options();
    const Options& now = varied.options();
    const std::vector<ir::Parameter>& parameters = first.subject().kernel.parameters;
    for (std::size_t i = 0; i < parameters.size(); ++i) {
        if (parameters[i].space != ir::Space::Global || (first.has_results() && !first.is_result(i))) continue;
        std::optional<report::Diagnostic> difference =
            compare(first.subject(), i, varied.buffer(i), first.buffer(i), {before.rtol, before.atol}, "before");
        if (!difference) continue;
        if (now.settings.seed != before.settings.seed) {
            difference->kind = "schedule-dependent-result";
            difference->message = fmt::format("seed {} gives another result than seed {}: {}", now.settings.seed,
                                              before.settings.seed, difference->message);
            difference->notes.push_back(
                {"help",
                 "look for a race, or for a result that depends on the order of atomics; sums of floats need --rtol"});
        } else {
            difference->kind = "sub-group-dependent-result";
            difference->message =
                fmt::format("sub-group size {} gives another result than size {}: {}", now.shape.sub_group_size,
                            before.shape.sub_group_size, difference->message);
            difference->notes.push_back(
                {"help", "ask for the sub-group's size and the number of sub-groups instead of assuming them"});
        }
        return difference;
    }
    return std::nullopt;
}

} // namespace ki::cli
