#include "suite/litmus/harness.hpp"

#include "suite/run.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <map>

namespace ki::conformance::litmus {
namespace {

using Kind = Step::Kind;

/// Copies of the test in a set. Items of one role then fill a warp.
constexpr Number width = 32;
constexpr Number max_registers = 2;
/// The words at the start of `notes` that the noise goes to. A counter for each copy follows.
constexpr Number noisy_words = 64;
constexpr std::array placement_names{"device-global", "group-global", "group-local"};
constexpr std::array order_names{"", "RELAXED", "ACQUIRE", "RELEASE", "ACQ_REL", "SEQ_CST"};
constexpr std::array<char, locations> location_names{'x', 'y'};

/// `loads` counts those before it in the test.
std::string statement(const Step& step, unsigned& loads, Placement placement) {
    const std::string how = fmt::format("{}, {}", order_names.at(static_cast<std::size_t>(step.order)),
                                        placement == Placement::DeviceGlobal ? "SCOPE_DEVICE" : "SCOPE_GROUP");
    const bool is_plain = step.order == Order::Plain;
    const std::string place =
        (is_plain ? "" : fmt::format("({} ATOMIC_U32 *)", placement == Placement::GroupLocal ? "LOCAL" : "GLOBAL")) +
        location_names.at(step.location);
    if (step.kind == Kind::Fence) return fmt::format("FENCE({});", how);
    if (step.kind == Kind::Store)
        return is_plain ? fmt::format("*{} = {};", place, step.value)
                        : fmt::format("ORDERED_STORE({}, {}u, {});", place, step.value, how);
    std::string value = is_plain ? fmt::format("*{}", place) : fmt::format("ORDERED_LOAD({}, {})", place, how);
    if (step.kind == Kind::Add) value = fmt::format("ORDERED_ADD({}, {}u, {})", place, step.value, how);
    if (step.kind == Kind::GuardedLoad) value = fmt::format("r{} ? {} : 1", loads - 1, value);
    return fmt::format("r{} = {};", loads++, value);
}

/// The code of the roles, and that which stores their registers.
std::string parts_of(const Test& test, Placement placement) {
    std::array<std::string, 2> phases;
    std::string declarations;
    std::string saving;
    bool has_barrier = false;
    unsigned loads = 0;
    for (std::size_t role = 0; role < test.size(); ++role) {
        const unsigned first = loads;
        std::array<std::string, 2> steps;
        std::size_t phase = 0;
        for (const Step& step : test[role]) {
            if (step.kind == Kind::Barrier) phase = 1;
            else steps.at(phase) += "    " + statement(step, loads, placement) + "\n";
        }
        has_barrier |= phase == 1;
        for (std::size_t each = 0; each < phases.size(); ++each)
            if (!steps[each].empty()) phases[each] += fmt::format("if (role == {}) {{\n{}}}\n", role, steps[each]);
        for (unsigned load = first; load < loads; ++load) {
            declarations += fmt::format("u32 r{} = 0;\n", load);
            saving += fmt::format("if (role == {}) out[{} * ({} * copy + role) + {}] = r{};\n", role, max_registers,
                                  test.size(), load - first, load);
        }
    }
    return declarations + phases[0] + (has_barrier ? "BARRIER();\n" : "") + phases[1] + saving;
}

std::string body_of(const Test& test, Placement placement) {
    // A CPU gives neighbouring groups to one thread, so the groups of a set lie far apart.
    std::string body = placement == Placement::DeviceGlobal ? R"(
const u32 sets = NUM_GROUPS(0) / {roles};
const u32 role = (g / sets + turn) % {roles};
const u32 copy = g % sets * L + l;)"
                                                            : R"(
const u32 role = (l / {width} + turn) % {roles};
const u32 copy = g * {width} + l % {width};)";
    body += placement == Placement::GroupLocal ? R"(
LOCAL T *x = tile + 2 * (l % {width});
LOCAL T *y = x + 1;
if (l < 2 * {width}) tile[l] = 0;
BARRIER();)"
                                               : R"(
GLOBAL T *x = cells + 2 * copy * stride;
GLOBAL T *y = x + stride;)";
    body += R"(
for (u32 j = (i * 2654435761u + turn * 40503u) / 256 % (noise + 1); j > 0; j--)
    ATOMIC_ADD(notes + (i + j) % {noisy}, 1u);
ATOMIC_ADD(notes + {noisy} + copy, 1u);
for (u32 j = 0; j < align; j++)
    if (ATOMIC_ADD(notes + {noisy} + copy, 0u) == {roles}) break;
{parts})";
    if (placement == Placement::GroupLocal)
        body += R"(BARRIER();
if (l < 2 * {width}) cells[(2 * {width} * g + l) * stride] = tile[l];)";
    return fmt::format(fmt::runtime(body), fmt::arg("roles", test.size()), fmt::arg("width", width),
                       fmt::arg("noisy", noisy_words), fmt::arg("parts", parts_of(test, placement)));
}

CaseSizes shape_of(const Test& test, Placement placement, Number sets) {
    if (placement == Placement::DeviceGlobal) return {{sets * test.size()}, {width}};
    return {{sets}, {width * test.size()}};
}

Result result_of(const Test& test, const Run& run, std::size_t copy) {
    Result result;
    for (std::size_t role = 0; role < test.size(); ++role)
        for (std::ptrdiff_t load = 0; load < std::ranges::count_if(test[role], &Step::reads); ++load)
            result.push_back(static_cast<Number>(run.out[(max_registers * ((test.size() * copy) + role)) + load]));
    for (std::size_t location = 0; location < locations; ++location)
        result.push_back(static_cast<Number>(run.cells[((locations * copy) + location) * run.stress.stride]));
    return result;
}

/// The last value of a location is left out where the test leaves no choice, and it is right.
std::string text_of(const Result& result, const Allowed& allowed) {
    std::vector<std::string> parts;
    const std::size_t loads = result.size() - locations;
    for (std::size_t i = 0; i < result.size(); ++i) {
        if (i < loads) parts.push_back(fmt::format("r{}={}", i, result[i]));
        else if (std::ranges::any_of(allowed.all, [&](const Result& other) { return other[i] != result[i]; }))
            parts.push_back(fmt::format("{}={}", location_names.at(i - loads), result[i]));
    }
    return fmt::to_string(fmt::join(parts, " "));
}

void judge(const Test& test, Placement placement, Run& run) {
    const Stress& stress = run.stress;
    const std::size_t copies = std::size_t{stress.sets} * width;
    for (const Number value : {stress.stride, stress.noise, stress.align, Number{0}}) run.pass(u32, value);
    run.reshape(shape_of(test, placement, stress.sets));
    const Array unwritten = run.out;
    std::map<Result, std::uint64_t> counts;
    for (Number turn = 0; turn < stress.rounds; ++turn) {
        run.out = unwritten;
        run.cells = Array(u32, copies * locations * stress.stride);
        run.notes = Array(u32, noisy_words + copies);
        run.request.arguments.back().bytes = Array(u32, 1, turn).bytes;
        run.launch();
        for (std::size_t copy = 0; copy < copies; ++copy) ++counts[result_of(test, run, copy)];
    }
    const Allowed allowed = allowed_results(test);
    for (const auto& [result, count] : counts) {
        Outcome& outcome = run.outcomes.emplace_back(text_of(result, allowed), Outcome::Kind::Sequential, count);
        if (!allowed.sequential.contains(result)) outcome.kind = Outcome::Kind::Weak;
        if (allowed.all.contains(result)) continue;
        outcome.kind = Outcome::Kind::Forbidden;
        run.fail(
            fmt::format("the forbidden outcome {} in {} of {} tries", outcome.text, count, copies * stress.rounds));
    }
}

} // namespace

CaseKernel kernel_for(const std::string& name, const Test& test, Placement placement) {
    return {.name = name + "/" + placement_names.at(static_cast<std::size_t>(placement)),
            .body = body_of(test, placement),
            .judge = [=](Run& run) { judge(test, placement, run); },
            .shapes = {shape_of(test, placement, 1)},
            .width = max_registers,
            .parameters = ", u32 stride, u32 noise, u32 align, u32 turn"};
}

} // namespace ki::conformance::litmus
