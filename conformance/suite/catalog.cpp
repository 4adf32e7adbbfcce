#include "suite/catalog.hpp"

#include "suite/clauses.hpp"
#include "support/error.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <fnmatch.h>

#include <algorithm>

namespace ki::conformance {
namespace {

Kernels all_kernels() {
    Kernels kernels;
    for (const auto add :
         {add_launch_kernels, add_index_kernels, add_local_kernels, add_barrier_kernels, add_flow_kernels,
          add_divergence_kernels, add_plain_kernels, add_private_kernels, add_padding_kernels, add_atomic_kernels,
          add_collective_kernels, add_number_kernels, add_litmus_kernels, add_progress_kernels})
        add(kernels);
    std::ranges::stable_sort(kernels, {}, [](const CaseKernel& kernel) { return clause_of(kernel.name); });
    for (CaseKernel& kernel : kernels)
        if (kernel.shapes.empty()) kernel.shapes = kernel.types.size() > 1 ? few_shapes() : usual_shapes();
    return kernels;
}

} // namespace

const std::vector<Case>& all_cases() {
    static const Kernels kernels = all_kernels();
    static const std::vector<TensorCase> tensor_cases = make_tensor_cases();
    static const std::vector<Case> cases = [] {
        std::vector<Case> list;
        for (const CaseKernel& kernel : kernels)
            for (const Type type : kernel.types)
                for (const CaseSizes& shape : kernel.shapes)
                    list.push_back(
                        {fmt::format("{}/{}/{}-{}-{}", kernel.name, name_of(type), fmt::join(shape.extent, "x"),
                                     shape.unit == Launch::Unit::Groups ? "of" : "in",
                                     fmt::join(shape.group_size, "x")),
                         &kernel, type, shape});
        for (const TensorCase& each : tensor_cases) list.push_back({.id = each.id, .tensors = &each});
        std::ranges::stable_sort(list, {}, [](const Case& each) { return clause_of(each.id); });
        return list;
    }();
    return cases;
}

bool matches(const std::string& pattern, const std::string& id) {
    const std::string_view number = clause_of(id)->number;
    return pattern == number || pattern == number.substr(0, number.find('.')) ||
           fnmatch((pattern + (pattern.ends_with('/') ? "*" : "")).c_str(), id.c_str(), FNM_LEADING_DIR) == 0;
}

std::vector<std::vector<const Case*>> choose_cases(std::span<const std::string> patterns, Shard shard) {
    for (const std::string& pattern : patterns)
        if (std::ranges::none_of(all_cases(), [&](const Case& each) { return matches(pattern, each.id); }))
            throw BadInput(fmt::format("no case matches '{}'; --list shows them", pattern));
    std::vector<std::vector<const Case*>> lists;
    const Case* previous = nullptr;
    std::uint64_t sources = 0;
    for (const Case& each : all_cases()) {
        if (!patterns.empty() &&
            std::ranges::none_of(patterns, [&](const std::string& pattern) { return matches(pattern, each.id); }))
            continue;
        const bool is_new = previous == nullptr || each.kernel == nullptr || previous->kernel != each.kernel ||
                            previous->type != each.type;
        previous = &each;
        sources += is_new ? 1 : 0;
        if (sources % shard.count != shard.index % shard.count) continue;
        if (is_new) lists.emplace_back();
        lists.back().push_back(&each);
    }
    return lists;
}

} // namespace ki::conformance
