// The wording of data races.
#include "report/phrases.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <set>

namespace ki::report {
namespace {

using Side = Race::Side;

bool is_atomic(const Side& side) { return side.agent >= Agent::ItemAtomic; }

std::string verb(const Side& side) {
    if (is_atomic(side)) return side.is_write ? "atomically updates" : "atomically reads";
    return side.is_write ? "writes" : "reads";
}

std::string who(const DiagnosticBuilder& builder, const Side& side, bool with_group) {
    const DiagnosticBuilder own = builder.about(side.group);
    return (side.agent == Agent::Copy ? "an async copy" : own.name({side.item})) +
           (with_group ? " of " + own.group_name() : "");
}

std::string_view scope_of(const Side& side) {
    return ir::memory_scope_names.at(static_cast<std::size_t>(side.agent) -
                                     static_cast<std::size_t>(Agent::ItemAtomic));
}

bool uses(const ir::Kernel& kernel, ir::Op op) {
    return std::ranges::any_of(kernel.blocks, [op](const ir::Block& block) {
        return std::ranges::count(block.instructions, op, &ir::Instruction::op) != 0;
    });
}

/// Whether a plain read only gives a compare-exchange the value to expect at first, which a loop then corrects.
bool is_first_guess(const ir::Kernel& kernel, const Race& race) {
    if (!is_atomic(race.sides[0]) || race.sides[1].agent != Agent::Item || race.sides[1].is_write) return false;
    std::set<ir::ValueId> guesses;
    // The way from the read to the exchange goes forward.
    for (const ir::Block& block : kernel.blocks) {
        for (const ir::Instruction& step : block.instructions) {
            const bool is_read = step.op == ir::Op::Load && step.site == race.sides[1].site;
            if (is_read || (ir::is_pure(step.op) && step.operands.size() == 1 && guesses.contains(step.operands[0])))
                guesses.insert(step.results.begin(), step.results.end());
            if (step.op == ir::Op::Atomic && kernel.accesses[step.detail].atomic == ir::AtomicOp::CompareExchange &&
                guesses.contains(step.operands.back()))
                return true;
        }
        for (const ir::Edge& edge : block.terminator.edges)
            for (std::size_t i = 0; i < edge.arguments.size(); ++i)
                if (guesses.contains(edge.arguments[i])) guesses.insert(kernel.blocks[edge.target].parameters[i]);
    }
    return false;
}

std::string help_within_group(const DiagnosticBuilder& builder, const Race& race) {
    const auto& [first, second] = race.sides;
    const char* flag = race.space == ir::Space::Local ? "CLK_LOCAL_MEM_FENCE" : "CLK_GLOBAL_MEM_FENCE";
    if (race.needs_image_fence) flag = "CLK_IMAGE_MEM_FENCE";
    const std::string barrier = fmt::format(fmt::runtime(builder.language().barrier), flag);
    if (first.agent == Agent::Copy || second.agent == Agent::Copy)
        return fmt::format("a copy runs at any time until wait_group_events, and needs {} after earlier accesses",
                           barrier);
    if (first.item == second.item)
        return "an item sees its own write to an image only after atomic_work_item_fence(CLK_IMAGE_MEM_FENCE, "
               "memory_order_acq_rel, memory_scope_work_item)";
    if (builder.language().has_threads && first.site != second.site &&
        first.item / builder.sub_group_size() == second.item / builder.sub_group_size())
        return "the lanes of a warp need not run in lock step, and volatile orders nothing: put __syncwarp() or "
               "__syncthreads() between them";
    if (race.weak_barrier != ir::none) return fmt::format("add {} to the flags of that barrier", flag);
    if (race.is_past_sub_group_barrier)
        return fmt::format("a sub-group barrier orders only its own sub-group: put {} between them", barrier);
    if (first.site == second.site) return "give each item its own element, let one item write, or use an atomic";
    const char* more = "";
    if (std::ranges::any_of(builder.kernel().accesses, &ir::Access::is_volatile))
        more = "; volatile orders nothing, and nothing promises lock step";
    if (uses(builder.kernel(), ir::Op::Fence)) more = "; a fence makes no item wait for another";
    if (uses(builder.kernel(), ir::Op::Atomic)) more = ", or pass the data by an atomic release and acquire";
    if (is_atomic(first) || is_atomic(second)) more = ", or make both atomic";
    return fmt::format("put {} between them{}", barrier, more);
}

std::string help(const DiagnosticBuilder& builder, const Race& race) {
    const auto& [first, second] = race.sides;
    const bool spans_groups = first.group != second.group;
    if (race.is_about_scope())
        return fmt::format("give both atomics a scope that holds both items: memory_scope_{}",
                           spans_groups ? "device" : "work_group");
    if (!spans_groups) return help_within_group(builder, race);
    if (first.site == second.site && !uses(builder.kernel(), ir::Op::Atomic))
        return "give each group its own elements, or use an atomic";
    if (uses(builder.kernel(), ir::Op::Atomic) && builder.language().has_threads)
        return "atomics order nothing by themselves: put __threadfence() before the one that publishes the data, and "
               "after the one that sees it";
    if (uses(builder.kernel(), ir::Op::Atomic))
        return "between groups, only a release and an acquire of memory_scope_device order accesses; OpenCL 1.x "
               "atomics are relaxed, and mem_fence reaches one group";
    return "no barrier orders groups: split the kernel into two launches, or pass the data by a release and an acquire "
           "of device scope";
}

} // namespace

std::string activity(const DiagnosticBuilder& builder, const Side& side, bool with_group) {
    return who(builder, side, with_group) + " " + verb(side);
}

Diagnostic describe(DiagnosticBuilder builder, const Race& race, std::uint64_t count) {
    const auto& [first, second] = race.sides;
    const bool spans_groups = first.group != second.group;
    const std::string place =
        race.object == ir::none
            ? fmt::format("index {} of a view of {} memory", race.offset / race.element_size, name(race.space))
            : element_name(builder.kernel().objects[race.object], race.offset);
    std::vector<std::string> items;
    for (const Side& side : race.sides) {

        builder.label(side.site,
                      fmt::format("{} here{}", activity(builder, side, spans_groups),
                                  race.is_about_scope() ? fmt::format(" with {} scope", scope_of(side)) : ""));
        if (side.agent != Agent::Copy) items.push_back(builder.about(side.group).full_name(side.item));
    }
    for (const Side& side : race.sides)
        if (side.agent != Agent::Copy) builder.label_calls(side.site, {side.item});
    if (first.agent != Agent::Copy && second.agent != Agent::Copy)
        builder.label(race.weak_barrier,
                      fmt::format("this barrier does not fence {} memory",
                                  race.needs_image_fence
                                      ? "image"
                                      : name(race.space == ir::Space::Local ? race.space : ir::Space::Global)));
    if (!items.empty()) builder.note("items", fmt::format("{}", fmt::join(items, "\n")));
    if (count > 1) builder.note("count", fmt::format("in {} groups; this is the first", count));
    if (race.is_same_value)
        builder.note("note", "equal values do no harm on most devices; --suppress data-race:same-value accepts them");
    if (race.is_about_scope() && builder.language().is_module)
        builder.note("note", "some compilers give every atomic this scope, and most devices widen it; this is reported "
                             "once, and --suppress data-race:atomic-scope accepts it");
    const bool is_guess = is_first_guess(builder.kernel(), race);
    if (is_guess)
        builder.note(
            "note",
            "a stale value only costs the loop a turn on most devices; --suppress data-race:first-guess accepts it");
    builder.note("help", is_guess ? "read the first value to expect with an atomic load" : help(builder, race));

    const std::string one = who(builder, first, spans_groups);
    const std::string other = who(builder, second, spans_groups);
    Diagnostic diagnostic = builder.finish(
        race.is_same_value
            ? fmt::format("{} and {} write the same value to {}, and nothing orders them", one, other, place)
            : fmt::format("{} {} {}, which {} {}{}, and nothing orders them", one, verb(first), place, other,
                          verb(first) == verb(second) ? "also " : "", verb(second)));
    if (race.is_same_value) diagnostic.variant = same_value_variant;
    if (race.is_about_scope()) diagnostic.variant = atomic_scope_variant;
    if (is_guess) diagnostic.variant = first_guess_variant;
    return diagnostic;
}

} // namespace ki::report
