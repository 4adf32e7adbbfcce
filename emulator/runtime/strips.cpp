#include "runtime/strips.hpp"

#include "ir/groups.hpp"
#include "ir/loops.hpp"
#include "ir/slots.hpp"

namespace ki::runtime {
namespace {

using ir::Op;

constexpr std::uint64_t cache_bytes = std::uint64_t{32} << 10U;
/// Below this, most of the time goes into stepping.
constexpr std::uint64_t least_useful_size = 256;
constexpr std::uint64_t max_brief_cost = std::uint64_t{1} << 19U;

std::uint64_t cost_of(Op op) {
    constexpr std::uint64_t dear = 32;
    switch (op) {
#define KI_MATH(name, ...) case Op::name:
#include "ir/opcodes.def"
    case Op::Atomic: return dear;
    default: return 1;
    }
}

/// A guess, which only speed depends on.
bool has_uneven_loops(const ir::Kernel& kernel, const ir::Loops& loops) {
    std::vector<bool> varies(kernel.value_types.size());
    // The second pass sees what the jumps back have passed.
    for (int pass = 0; pass < 2; ++pass) {
        for (ir::BlockId id = 0; id < kernel.blocks.size(); ++id) {
            for (const ir::Instruction& instruction : kernel.blocks[id].instructions) {
                const bool is_varying =
                    (instruction.op == Op::Query && ir::query_of(instruction.detail) == ir::Query::GlobalId) ||
                    std::ranges::any_of(instruction.operands, [&](ir::ValueId operand) { return varies[operand]; });
                for (const ir::ValueId result : instruction.results)
                    if (result != ir::none) varies[result] = is_varying;
            }
            const ir::Terminator& terminator = kernel.blocks[id].terminator;
            for (const ir::Edge& edge : terminator.edges) {
                if (terminator.is_conditional() && varies[terminator.condition] &&
                    !loops.contains(loops.around(id), edge.target))
                    return true;
                for (std::size_t i = 0; i < edge.arguments.size(); ++i)
                    if (varies[edge.arguments[i]]) varies[kernel.blocks[edge.target].parameters[i]] = true;
            }
        }
    }
    return false;
}

std::uint64_t largest_divisor(std::uint64_t number, std::uint64_t limit) {
    std::uint64_t divisor = std::clamp<std::uint64_t>(limit, 1, number);
    while (number % divisor != 0) --divisor;
    return divisor;
}

} // namespace

StripPlan::StripPlan(const ir::Kernel& kernel) : m_sees_groups(ir::sees_groups(kernel)) {
    for (const ir::Block& block : kernel.blocks)
        for (const ir::Instruction& instruction : block.instructions) m_cost += cost_of(instruction.op);
    for (const ir::Object& object : kernel.objects)
        if (object.space == ir::Space::Private) m_bytes_per_item += object.size;
    const ir::Loops loops(kernel);
    for (ir::BlockId id = 0; id < kernel.blocks.size(); ++id) m_has_loops |= loops.latch(id) != ir::none;
    if (m_sees_groups) return;
    m_has_uneven_loops = has_uneven_loops(kernel, loops);
    for (const ir::SlotClass kind : ir::assign_slots(kernel).classes)
        if (kind == ir::SlotClass::Narrow || kind == ir::SlotClass::Wide) m_bytes_per_item += 4;
}

bool StripPlan::is_brief(const ir::Range& range) const {
    // A group takes as long to start as this many items take to run.
    constexpr std::uint64_t items_per_start = 128;
    const std::uint64_t starts = m_sees_groups ? ir::volume(range.groups()) : 0;
    return !m_has_loops && ir::volume(range.global_size) + (starts * items_per_start) < max_brief_cost / (m_cost + 1);
}

std::optional<ir::Index> StripPlan::size_for(const engine::Launch& launch, unsigned threads) const {
    const ir::Range& range = launch.range;
    if (m_sees_groups || launch.races != nullptr || launch.waits != nullptr || launch.profile != nullptr ||
        launch.schedule.may_groups_wait || launch.schedule.seed != 0 || launch.keeps_history ||
        range.problem.padding != ir::Padding::Run || ir::volume(range.groups()) < 2)
        return std::nullopt;
    std::uint64_t items = m_has_uneven_loops ? least_useful_size : ir::max_group_size;
    // About half the registers are scalars.
    while (items * m_bytes_per_item > 2 * cache_bytes) items /= 2;
    if (threads > 1) items = std::min(items, ir::volume(range.global_size) / (std::uint64_t{4} * threads));
    if (items < ir::volume(range.group_size) || (m_has_uneven_loops && items < 2 * ir::volume(range.group_size)))
        return std::nullopt;

    // Items that lie near each other tend to loop alike, so those keep their height. A size that changes from strip to
    // strip is slow, so only a single row may have a remainder.
    ir::Index size = m_has_uneven_loops ? range.group_size : ir::Index{1, 1, 1};
    const std::uint64_t width = items / (size[1] * size[2]);
    const bool is_one_row = ir::volume(range.global_size) == range.global_size[0];
    size[0] = is_one_row ? std::min(width, range.global_size[0]) : largest_divisor(range.global_size[0], width);
    if (size[0] < std::min(range.group_size[0], range.global_size[0])) return std::nullopt;
    for (unsigned d = 1; d < 3 && !m_has_uneven_loops && ir::volume(size) < least_useful_size; ++d)
        size[d] = largest_divisor(range.global_size[d], items / ir::volume(size));
    if (size == range.group_size || 2 * ir::volume(size) < ir::volume(range.group_size)) return std::nullopt;
    return size;
}

} // namespace ki::runtime
