#include "exec/native/program.hpp"

#include "exec/native/constants.hpp"
#include "exec/native/fold.hpp"
#include "exec/ops/query.hpp"
#include "ir/dead_code.hpp"
#include "ir/groups.hpp"

namespace ki::native {
namespace {

using ir::Op;

bool is_fixed(std::uint8_t depends) { return (depends & on_data) == 0; }

bool has_remainder(const ir::Range& range) {
    for (unsigned d = 0; d < 3; ++d)
        if (range.global_size[d] % range.group_size[d] != 0) return true;
    return false;
}

bool has_padding(const ir::Problem& problem) {
    for (unsigned d = 0; problem.padding != ir::Padding::Run && d < problem.rank; ++d)
        if (problem.size[d] % problem.group_size[d] != 0) return true;
    return false;
}

/// Once their tests are gone, nothing reads the objects that say what is defined.
void remove_unread_shadows(ir::Kernel& kernel, std::size_t own_objects) {
    const auto shadow_of = [&](const ir::Instruction& instruction) {
        ir::ObjectId object = instruction.op == Op::Declare ? instruction.detail : ir::none;
        if (ir::is_access(instruction.op)) object = kernel.accesses[instruction.detail].object;
        return object < own_objects ? ir::none : object;
    };
    const auto is_used = [](const ir::Instruction& any) {
        return std::ranges::count(any.results, ir::none) != std::ssize(any.results);
    };
    for (std::size_t removed = 1; std::exchange(removed, 0) != 0; ir::remove_dead_code(kernel)) {
        std::vector<bool> is_read(kernel.objects.size());
        for (const ir::Block& block : kernel.blocks)
            for (const ir::Instruction& instruction : block.instructions)
                if (shadow_of(instruction) != ir::none && is_used(instruction)) is_read[shadow_of(instruction)] = true;
        for (ir::Block& block : kernel.blocks)
            removed += std::erase_if(block.instructions, [&](const ir::Instruction& instruction) {
                return shadow_of(instruction) != ir::none &&
                       (instruction.op == Op::Load ? !is_used(instruction) : !is_read[shadow_of(instruction)]);
            });
    }
}

} // namespace

Target Target::of(std::string_view isa) {
    if (isa != "avx512") return {isa == "avx2" ? 32U : 0U};
#ifdef __x86_64__
    if (__builtin_cpu_supports("avx512vbmi")) return {64, "+avx512vbmi"};
#endif
    return {64};
}

bool Variant::serves_for(const Variant& other, std::span<const std::uint64_t> inputs) const {
    return (other.is_proved || !is_proved) &&
           std::ranges::equal(watches, other.watches,
                              [](unsigned own, unsigned needed) { return (needed & ~own) == 0; }) &&
           std::ranges::all_of(constants, [&](const auto& input) { return inputs[input.first] == input.second; });
}

std::optional<ir::Range> range_for(const ir::Kernel& kernel, const ir::Range& range, const Target& target) {
    for (unsigned d = 0; d < 3; ++d)
        if (range.groups()[d] * range.group_size[d] > ir::native::max_global_size) return std::nullopt;
    const bool is_padded = has_padding(range.problem);
    if (is_padded &&
        (range.problem.rank > 3 || (range.problem.padding == ir::Padding::Exit && !kernel.barriers.empty())))
        return std::nullopt;
    // The items of a smaller group are numbered without the gaps that its tiles have.
    const auto counts_items = [](const ir::Barrier& barrier) {
        return barrier.scope != ir::Scope::Group || barrier.collective != ir::Collective::None;
    };
    if (has_remainder(range) && ir::volume(range.group_size) != range.group_size[0] &&
        std::ranges::any_of(kernel.barriers, counts_items))
        return std::nullopt;

    const std::uint64_t lanes = target.register_size / 4;
    if (range.group_size[0] % lanes == 0 || is_padded || range.global_size[0] < lanes || ir::sees_groups(kernel))
        return range;
    ir::Range regrouped = range;
    regrouped.group_size = {4 * lanes, 1, 1};
    for (const std::uint64_t width : {lanes, 4 * lanes, 16 * lanes})
        if (range.global_size[0] % width == 0) regrouped.group_size[0] = width;
    return regrouped;
}

Geometry geometry_of(const ir::Range& range, std::vector<bool> holds_undefined) {
    return {range.group_size, range.sub_group_size, has_remainder(range), has_padding(range.problem),
            std::move(holds_undefined)};
}

Program::Program(const check::Prepared& kernel, Geometry shape, Target machine)
    : prepared(kernel), geometry(std::move(shape)), target(std::move(machine)), lowered(lower(prepared, geometry)),
      dependence(lowered, prepared.code.objects.size()), back_edges(engine::back_edges(prepared.code)),
      lanes(target.register_size / 4), accesses(lowered.code.accesses.size()) {
    for (const ir::Barrier& barrier : lowered.code.barriers)
        if (barrier.scope != ir::Scope::Group) lanes = std::max(lanes, geometry.sub_group_size);
    for (const ir::Block& block : lowered.code.blocks) {
        for (const ir::Instruction& instruction : block.instructions) {
            if (!ir::is_access(instruction.op)) continue;
            accesses[instruction.detail] = &instruction;
            has_unknown_objects |= lowered.code.accesses[instruction.detail].object == ir::none;
        }
    }
}

std::vector<std::uint64_t> Program::inputs_of(const engine::Launch& launch, const ir::Range& range) const {
    std::vector<std::uint64_t> inputs = launch.presets;
    for (const std::uint32_t query : lowered.queries)
        inputs.push_back(ops::answer(ir::query_of(query), ir::dimension_of(query), range, {}, 0).base);
    return inputs;
}

ir::native::Request Program::request_for(const Variant& variant) const {
    ir::native::Request request{lowered.code,
                                variant.watches,
                                {geometry.group_size.begin(), geometry.group_size.end()},
                                lanes,
                                target.register_size,
                                target.features,
                                geometry.has_absent_items()};
    ir::Kernel& code = request.kernel;
    const std::map constants(variant.constants.begin(), variant.constants.end());
    for (ir::Preset& preset : code.presets)
        if (preset.kind == ir::Preset::Kind::Argument && constants.contains(preset.parameter))
            preset = {.value = preset.value, .bits = constants.at(preset.parameter)};
    if (variant.is_proved) {
        // One finding may stand for several accesses that leave their objects.
        const bool has_strays =
            std::ranges::any_of(variant.watches, [](unsigned flags) { return (flags & ir::native::is_clipped) != 0; });
        for (std::size_t i = 0; i < accesses.size() && !has_strays; ++i)
            if (is_fixed(dependence.of_access[i]) && code.accesses[i].object != ir::none)
                request.access_flags[i] |= ir::native::is_in_bounds;
        const ir::ValueId any_iteration = Constants(code).get(ir::Type::I32, 0);
        for (ir::Block& block : code.blocks) {
            std::erase_if(block.instructions, [&](const ir::Instruction& instruction) {
                return instruction.op == Op::Bound && is_fixed(dependence.of_bound[instruction.detail]) &&
                       !lowered.is_obstacle[instruction.detail];
            });
            for (ir::Instruction& instruction : block.instructions) {
                if (instruction.op != Op::Barrier || !is_fixed(dependence.of_barriers)) continue;
                const ir::Barrier& barrier = code.barriers[instruction.detail];
                std::fill_n(instruction.operands.begin() + barrier.arguments, barrier.loops.size(), any_iteration);
            }
        }
    }
    fold_constants(code);
    remove_unread_shadows(code, prepared.code.objects.size());
    return request;
}

} // namespace ki::native
