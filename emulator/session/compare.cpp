#include "session/compare.hpp"

#include "findings/cause.hpp"
#include "session/arguments/scalars.hpp"
#include "support/text.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <cmath>

namespace ki::session {
namespace {

constexpr std::size_t max_examples = 5;

bool agree(Cell actual, Cell expected, Tolerance tolerance) {
    if (actual.get() == expected.get()) return true;
    const long double a = ops::scalar_value(actual.type, actual.get());
    const long double b = ops::scalar_value(expected.type, expected.get());
    if (!std::isfinite(a) || !std::isfinite(b)) return std::isnan(a) && std::isnan(b);
    return std::fabs(a - b) <= tolerance.absolute + (tolerance.relative * std::fabs(b));
}

} // namespace

std::optional<findings::Diagnostic> compare(const findings::Subject& subject, std::size_t parameter,
                                            const Elements& actual, const Elements& expected, Tolerance tolerance,
                                            std::string_view expected_as) {
    const std::string& name = subject.kernel.parameters[parameter].name;
    const std::uint64_t width = scalars_in(actual.layout());
    std::uint64_t count = 0;
    std::vector<std::string> examples;
    for (std::uint64_t i = 0; i < actual.scalars(); ++i) {
        const Cell got = actual.cell(i);
        const Cell wanted = expected.cell(i);
        if (agree(got, wanted, tolerance) || ++count > max_examples) continue;
        examples.push_back(fmt::format(
            "{}[{}]{} is {}, {} {}", name, i / width, width == 1 ? "" : fmt::format("[{}]", i % width),
            ops::format_scalar(got.type, got.get()), expected_as, ops::format_scalar(wanted.type, wanted.get())));
    }
    if (count == 0) return std::nullopt;

    findings::Diagnostic diagnostic{findings::Kind::WrongResult,
                                    fmt::format("{} of {} in '{}' {}: {}", count,
                                                support::counted(actual.scalars(), "value"), name,
                                                count == 1 ? "differs" : "differ", examples[0]),
                                    count};
    for (const ir::Object& object : subject.kernel.objects)
        if (object.parameter == parameter && object.declaration != ir::none)
            diagnostic.labels.push_back(report::label_at(subject, object.declaration, "this buffer"));
    if (count > 1) diagnostic.notes.push_back({"first", fmt::format("{}", fmt::join(examples, "\n"))});
    diagnostic.notes.push_back(
        {"tolerance", fmt::format("--rtol {} --atol {}", tolerance.relative, tolerance.absolute)});
    diagnostic.cause = findings::cause_of(diagnostic.kind, {subject.kernel.name, name});
    return diagnostic;
}

} // namespace ki::session
