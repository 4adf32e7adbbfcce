#include "hosts/python/kernel.hpp"

#include "runtime/compiler.hpp"
#include "session/arguments/arguments.hpp"
#include "session/arguments/npy.hpp"
#include "session/files/load.hpp"
#include "session/run.hpp"
#include "support/error.hpp"
#include "support/text.hpp"

#include <fmt/format.h>

namespace ki::python {
namespace {

using session::OptionRow;

std::vector<session::Given> options_named(const Flags& flags, unsigned user) {
    std::vector<session::Given> given;
    for (const auto& [name, value] : flags) {
        const auto row = std::ranges::find(session::option_table(), name, &OptionRow::name);
        if (row == session::option_table().end() || !row->is_for(user))
            throw BadInput(fmt::format("'{}' is no option of a kernel in Python", name));
        given.push_back({&*row, value});
    }
    return given;
}

session::Options options_for(const std::string& path, const std::optional<std::string>& source, const Flags& flags,
                             bool keeps_pictures) {
    // `ki-emu test` has those that compile and check, and none of one launch or of its output.
    const std::vector<session::Given> given = options_named(flags, OptionRow::Test);
    session::Options options = source ? session::options_for_source(runtime::request_for(path, *source), given)
                                      : session::load_options(path, given);
    options.settings.keeps_history = keeps_pictures;
    options.traits.clear();
    options.repeat = 1;
    return options;
}

runtime::Argument view_of(const ir::Parameter& parameter, const Array& array) {
    if (parameter.kind != ir::Parameter::Kind::Plain || !parameter.is_pointer() || parameter.space == ir::Space::Local)
        throw BadInput("it is no buffer, so it takes no array");
    // A struct of mixed types may come as a structured dtype, and `void *` as anything.
    if (!parameter.layout.fields.empty() && !(array.dtype == fmt::format("V{}", parameter.layout.size)))
        session::check_dtype(array.dtype, parameter.layout);
    const std::optional<ir::Scalar> scalar = session::common_scalar(parameter.layout);
    const std::uint64_t scalars = session::scalars_in(parameter.layout);
    if (scalar && scalars * scalar->size != parameter.layout.size && array.shape.size() > 1 &&
        array.shape.back() == scalars)
        throw BadInput(fmt::format("its elements have padding, so the array's last axis must have {} values",
                                   parameter.layout.size / scalar->size));
    if (scalar && reinterpret_cast<std::uintptr_t>(array.bytes.data()) % scalar->size != 0)
        throw BadInput("the array is not aligned");
    return {array.bytes.data(), array.bytes.size(),
            session::extents_for(parameter, array.shape, array.bytes.size() / parameter.layout.size),
            array.is_read_only};
}

} // namespace

Kernel::Kernel(const std::string& path, const std::optional<std::string>& source, const Flags& flags,
               bool keeps_pictures)
    : m_options(options_for(path, source, flags, keeps_pictures)), m_compilation(session::compile(m_options)),
      m_code(runtime::choose_kernel(m_compilation, m_options.kernel)), m_launcher(m_compilation, m_code, m_options) {}

Outcome Kernel::launch(const std::vector<Argument>& given, const Flags& sizes, session::Progress& progress) const {
    const std::span<const ir::Parameter> parameters = m_code.declared_parameters();
    if (given.size() != parameters.size())
        throw BadInput(fmt::format("{} takes {}, not {}", ir::signature(m_code),
                                   support::counted(parameters.size(), "argument"), given.size()));
    session::Options options = m_options;
    options.arguments.clear();
    if (!sizes.empty()) options.sizes = {};
    apply_options(options, options_named(sizes, OptionRow::Run), {});
    std::vector<std::pair<std::size_t, runtime::Argument>> views;
    for (std::size_t i = 0; i < given.size(); ++i) {
        const Array* const array = std::get_if<Array>(&given[i]);
        if (array != nullptr)
            views.emplace_back(i, with_context("'" + parameters[i].declaration + "': ",
                                               [&] { return view_of(parameters[i], *array); }));
        options.arguments.push_back({std::to_string(i), array == nullptr ? std::get<std::string>(given[i]) : "null"});
    }
    session::Arguments arguments(m_code, options);
    for (const auto& [index, view] : views) arguments.views[index] = view;

    const session::Deadline deadline(progress, m_options.timeout);
    const auto is_array = [&](std::size_t i) { return i < given.size() && std::holds_alternative<Array>(given[i]); };
    session::Verdict verdict =
        m_launcher.launch({range_for(options, m_code), arguments.views, is_array, is_array}, progress);
    Outcome outcome{{.error = verdict.stop_reason, .suppressed = verdict.suppressed}, std::move(verdict.output)};
    for (session::Report& report : verdict.reports) outcome.summary.findings.push_back(std::move(report.diagnostic));
    if (verdict.stopped_at) outcome.summary.stops = {verdict.stopped_at->diagnostic};
    return outcome;
}

} // namespace ki::python
