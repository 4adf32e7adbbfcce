#include "api/shapes.hpp"

#include "report/text.hpp"
#include "runtime/device.hpp"
#include "runtime/suppressions.hpp"

#include <cstdio>

namespace ki {
namespace api {

static_assert(max_rank == ir::max_rank && detail::max_group_size == ir::max_group_size);
static_assert(detail::all_fences == (ir::local_fence | ir::global_fence));
static_assert(static_cast<int>(padding::exit) == static_cast<int>(ir::Padding::Exit) &&
              static_cast<int>(padding::run) == static_cast<int>(ir::Padding::Run));

ir::Range make_range(const detail::launch& launch, const std::array<std::uint32_t, 3>& required) {
    const auto trimmed = [](std::vector<std::size_t> values) {
        while (!values.empty() && values.back() == 1) values.pop_back();
        return values;
    };
    runtime::Shape shape{.sub_group_size = launch.options.sub_group_size};
    shape.group_size = std::visit([](const auto& given) { return given.group_size.values; }, launch.shape);
    const std::vector<std::size_t>& fixed = launch.static_group_size.values;
    if (shape.group_size.empty()) shape.group_size = fixed;
    if (!fixed.empty() && trimmed(fixed) != trimmed(shape.group_size))
        throw BadInput("the launch's group size differs from the kernel's static one");

    if (const auto* problem = std::get_if<ndrange>(&launch.shape)) {
        if (problem->size.values.empty()) throw BadInput("the ndrange has no size");
        shape.unit = runtime::Shape::Unit::Problem;
        shape.extent = problem->size.values;
        shape.padding = static_cast<ir::Padding>(problem->padding);
    } else {
        shape.extent = std::get<grid>(launch.shape).groups.values;
        if (shape.group_size.empty() && required[0] == 0) shape.group_size = {1};
    }
    return runtime::make_range(shape, required);
}

std::vector<report::Suppression> suppressions_of(const backend_options& options) {
    std::vector<report::Suppression> rules;
    if (!options.suppressions_file.empty()) rules = runtime::read_suppressions(options.suppressions_file);
    for (const std::string& rule : options.suppress) rules.push_back(report::parse_suppression(rule));
    return rules;
}

finding make_finding(const report::Diagnostic& diagnostic) {
    finding result{diagnostic.kind, diagnostic.message, diagnostic.count, {}, report::render_text(diagnostic, false)};
    for (const report::Label& label : diagnostic.labels)
        result.locations.push_back({label.file, label.line, label.column, label.text});
    return result;
}

void add_findings(result& found, std::span<const report::Diagnostic> diagnostics, const std::string& kernel,
                  const backend_options& options) {
    for (const report::Diagnostic& diagnostic : diagnostics)
        if (!report::is_suppressed(diagnostic, {{}, {.name = kernel}, {}}, suppressions_of(options)))
            found.findings.push_back(make_finding(diagnostic));
}

} // namespace api

void detail::check_options(const backend_options& options) {
    api::throwing<std::invalid_argument>([&] {
        runtime::check_sub_group_size(options.sub_group_size);
        api::suppressions_of(options);
        if (options.threads > runtime::max_threads)
            throw BadInput("more than " + std::to_string(runtime::max_threads) + " threads are asked for");
    });
}

unsigned detail::default_threads() { return runtime::default_threads(); }

void detail::deliver(result outcome) {
    std::fwrite(outcome.output.data(), 1, outcome.output.size(), stdout);
    if (!outcome.is_clean()) throw findings_error(std::move(outcome));
}

} // namespace ki
