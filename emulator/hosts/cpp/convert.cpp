#include "hosts/cpp/convert.hpp"

#include "report/text.hpp"
#include "runtime/device.hpp"
#include "session/options/table.hpp"

#include <cstdio>

namespace ki {
namespace cpp {

static_assert(max_rank == ir::max_rank && detail::max_group_size == ir::max_group_size);
static_assert(detail::all_fences == (ir::local_fence | ir::global_fence));
static_assert(static_cast<int>(padding::exit) == static_cast<int>(ir::Padding::Exit) &&
              static_cast<int>(padding::run) == static_cast<int>(ir::Padding::Run));

ir::Range make_range(const detail::launch& launch, const ir::Kernel& kernel) {
    const auto& required = kernel.required_group_size;
    const auto trimmed = [](std::vector<std::size_t> values) {
        while (!values.empty() && values.back() == 1) values.pop_back();
        return values;
    };
    runtime::LaunchSizes shape{.sub_group_size = launch.options.sub_group_size(kernel.required_sub_group_size)};
    shape.group_size = std::visit([](const auto& given) { return given.group_size.values; }, launch.shape);
    const std::vector<std::size_t>& fixed = launch.static_group_size.values;
    if (shape.group_size.empty()) shape.group_size = fixed;
    if (!fixed.empty() && trimmed(fixed) != trimmed(shape.group_size))
        throw BadInput("the launch's group size differs from the kernel's static one");

    if (const auto* problem = std::get_if<ndrange>(&launch.shape)) {
        if (problem->size.values.empty()) throw BadInput("the ndrange has no size");
        shape.unit = runtime::LaunchSizes::Unit::Problem;
        shape.extent = problem->size.values;
        shape.padding = static_cast<ir::Padding>(problem->padding);
    } else {
        shape.extent = std::get<grid>(launch.shape).groups.values;
        if (shape.group_size.empty() && required[0] == 0) shape.group_size = {1};
    }
    return runtime::make_range(shape, required);
}

void add_verdict(result& found, session::Verdict verdict) {
    if (!verdict.stop_reason.empty())
        verdict.reports.push_back(
            verdict.stopped_at.value_or(session::Report{{findings::Kind::Timeout, verdict.stop_reason}}));
    for (const session::Report& report : verdict.reports) {
        const findings::Diagnostic& diagnostic = report.diagnostic;
        finding& added = found.findings.emplace_back(finding{std::string(name(diagnostic.kind)),
                                                             diagnostic.message,
                                                             diagnostic.count,
                                                             {},
                                                             report::render_text(diagnostic, false)});
        for (const findings::Label& label : diagnostic.labels)
            added.locations.push_back({label.file, label.line, label.column, label.text});
    }
    found.output += verdict.output;
    if (verdict.profile) found.profile += report::render_text(*verdict.profile, false);
}

} // namespace cpp

detail::configured detail::configure(const backend_options& options) {
    return cpp::throwing<std::invalid_argument>(
        [&] { return std::make_shared<const configuration>(configuration{session::options_from_fields(options)}); });
}

unsigned detail::default_threads() { return runtime::default_threads(); }

void detail::deliver(result outcome) {
    const std::string text = outcome.output + outcome.profile;
    std::fwrite(text.data(), 1, text.size(), stdout);
    if (!outcome.is_clean()) throw findings_error(std::move(outcome));
}

} // namespace ki
