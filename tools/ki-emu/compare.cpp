#include "ki-emu/compare.hpp"

#include "ki-emu/scalars.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <cmath>

namespace ki::cli {
namespace {

constexpr std::size_t max_examples = 5;

bool agree(Cell actual, Cell expected, Tolerance tolerance) {
    if (actual.get() == expected.get()) return true;
    const long double a = scalar_value(actual.type, actual.get());
    const long double b = scalar_value(expected.type, expected.get());
    if (!std::isfinite(a) || !std::isfinite(b)) return std::isnan(a) && std::isnan(b);
    return std::fabs(a - b) <= tolerance.absolute + (tolerance.relative * std::fabs(b));
}

} // namespace

std::optional<report::Diagnostic> compare(const report::Subject& subject, std::size_t parameter, const Buffer& actual,
                                          const Buffer& expected, Tolerance tolerance, std::string_view expected_as) {
    const std::string& name = subject.kernel.parameters[parameter].name;
    const std::uint64_t width = scalars_in(actual.layout());
    std::uint64_t count = 0;
    std::vector<std::string> examples;
    for (std::uint64_t i = 0; i < actual.scalars(); ++i) {
        const Cell got = actual.cell(i);
        const Cell wanted = expected.cell(i);
        if (agree(got, wanted, tolerance) || ++count > max_examples) continue;
        examples.push_back(
            fmt::format("{}[{}]{} is {}, {} {}", name, i / width, width == 1 ? "" : fmt::format("[{}]", i % width),
                        format_scalar(got.type, got.get()), expected_as, format_scalar(wanted.type, wanted.get())));
    }
    if (count == 0) return std::nullopt;

    report::Diagnostic diagnostic{"wrong-result",
                                  fmt::format("{} of {} in '{}' {}: {}", count,
                                              report::counted(actual.scalars(), "value"), name,
                                              count == 1 ? "differs" : "differ", examples[0]),
                                  count};
    for (const ir::Object& object : subject.kernel.objects)
        if (object.parameter == parameter && object.declaration != ir::none)
            diagnostic.labels.push_back(report::label_at(subject, object.declaration, "this buffer"));
    if (count > 1) diagnostic.notes.push_back({"first", fmt::format("{}", fmt::join(examples, "\n"))});
    diagnostic.notes.push_back(
        {"tolerance", fmt::format("--rtol {} --atol {}", tolerance.relative, tolerance.absolute)});
    return diagnostic;
}

} // namespace ki::cli
