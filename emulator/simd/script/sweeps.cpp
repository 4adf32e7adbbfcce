#include "simd/script/sweeps.hpp"

namespace ki::simd {
namespace {

using Kind = Route::Kind;

/// Whether each row is whole blocks that are consecutive in memory, or all one value.
bool is_tile(const Route& route) {
    return route.kind == Kind::Rows && route.rows.count > 1 && route.rows.length % block_lanes == 0 &&
           route.selection->extent.box_first == 0 && (route.rows.lane_step == 0 || route.rows.lane_step == route.size);
}

bool is_uniform(ir::SlotId slot, Machine& machine, const Draft& draft) {
    if (draft.known(slot) == Known::Unloaded) return draft.route(slot).kind == Kind::Scalar;
    return draft.is_fixed(slot) ? machine[slot].shape == Uniform : draft.known(slot) == Known::Scalar;
}

/// The usual step may find that these need no lanes.
bool has_short_cut(const Step& step, ir::Op op, Machine& machine, const Draft& draft) {
    const auto is_zero = [&](ir::SlotId slot) {
        return draft.is_fixed(slot) && machine[slot].shape == Uniform && machine[slot].base == 0;
    };
    if (op == ir::Op::Select) return is_uniform(step.operands[0], machine, draft);
    return op == ir::Op::And && (is_zero(step.operands[0]) || is_zero(step.operands[1]));
}

/// Lengthens a chain by a sweep that adds to its sums, if the factors move on evenly.
bool lengthen(Sweep& chain, const Sweep& next) {
    Tile& tile = chain.tile;
    if (next.chain_kernel == nullptr || next.chain_kernel != chain.chain_kernel || next.tile.terms != 1 ||
        next.tile.length != tile.length || next.tile.count != tile.count)
        return false;
    std::array<std::int64_t, 2> steps{};
    for (std::size_t i = 0; i < steps.size(); ++i) {
        const auto distance = reinterpret_cast<std::intptr_t>(next.own_sources.at(i)) -
                              reinterpret_cast<std::intptr_t>(chain.own_sources.at(i));
        steps.at(i) = tile.terms == 1 ? distance : tile.term_steps[i];
        if (distance != steps.at(i) * tile.terms || next.tile.row_steps[i] != tile.row_steps[i]) return false;
    }
    std::ranges::copy(steps, tile.term_steps);
    ++tile.terms;
    chain.tile_kernel = chain.chain_kernel;
    return true;
}

} // namespace

bool write_sweep(const Step& step, const ir::Instruction& instruction, Machine& machine, Draft& draft) {
    const std::span operands = std::span(step.operands).first(ir::arity(instruction.op));
    if (std::ranges::any_of(operands, [&](ir::SlotId slot) { return draft.known(slot) == Known::Nothing; }) ||
        std::ranges::all_of(operands, [&](ir::SlotId slot) { return is_uniform(slot, machine, draft); }) ||
        has_short_cut(step, instruction.op, machine, draft))
        return false;
    // An affine value with a live scalar mostly stays affine.
    if (ir::is_integer(instruction.type) && std::ranges::all_of(operands, [&](ir::SlotId slot) {
            return is_uniform(slot, machine, draft) || (draft.is_fixed(slot) && machine[slot].shape == Affine);
        }))
        return false;

    Sweep& sweep = *draft.keep(
        Sweep{.target = &machine[step.result].storage, .begin = machine.extent().begin, .end = machine.extent().end});
    for (const ir::SlotId slot : operands) {
        if (draft.known(slot) != Known::Unloaded) continue;
        const Route& route = draft.route(slot);
        if (is_tile(route) && step.variants->by_uniform_rows[0] != nullptr)
            sweep.tile = {.length = route.rows.length, .count = route.rows.count, .terms = 1};
        else if (route.kind != Kind::Scalar && route.kind != Kind::InPlace) draft.fill(slot);
    }

    unsigned uniform = 0;
    for (std::size_t i = 0; i < ir::max_arity; ++i) sweep.sources.at(i) = &sweep.own_sources.at(i);
    for (std::size_t i = 0; i < operands.size(); ++i) {
        const ir::SlotId slot = operands[i];
        const ir::Type type = ir::operand_type(instruction.op, instruction.type, i);
        const void*& source = sweep.own_sources.at(i);
        bool is_single = is_uniform(slot, machine, draft);
        sweep.tile.row_steps[i] = is_single ? 0 : std::int64_t{sweep.tile.length} * ir::size_of(type);
        if (draft.known(slot) == Known::Unloaded) {
            const Route& route = draft.route(slot);
            source = route.kind == Kind::InPlace ? route.lanes : route.rows.start;
            if (route.kind == Kind::Rows) sweep.tile.row_steps[i] = route.rows.row_step;
            is_single |= route.rows.lane_step == 0;
        } else if (draft.is_fixed(slot)) {
            Register& value = draft.frozen(slot);
            source = is_single ? &value.base : machine.shaper().lanes(value, ir::is_wide(type));
        } else if (is_single) {
            source = &machine[slot].base;
        } else {
            sweep.sources.at(i) = &machine[slot].lanes;
        }
        uniform |= (is_single ? 1U : 0U) << i;
    }
    sweep.kernel = step.variants->by_uniform_operands[uniform];
    sweep.tile_kernel = step.variants->by_uniform_rows[uniform];
    if (instruction.op == ir::Op::Fma && draft.known(operands[0]) == Known::Unloaded &&
        draft.known(operands[1]) == Known::Unloaded && draft.known(operands[2]) == Known::Lanes)
        sweep.chain_kernel = machine.kernels().chains[ir::is_wide(instruction.type)][uniform];
    draft.emit({.run = sweep.tile.count == 0 ? play::sweep : play::sweep_tile, .result = step.result, .sweep = &sweep});
    draft.merge_last_sweeps(lengthen);
    return true;
}

bool sweep_into_slot(ir::SlotId value, ir::SlotId slot, Machine& machine, Draft& draft) {
    Step* const last = draft.last_sweep_into(value);
    if (last == nullptr) return false;
    last->result = slot;
    last->sweep->target = &machine[slot].storage;
    draft.merge_last_sweeps(lengthen);
    return true;
}

bool sweep_into_memory(ir::SlotId value, const Route& route, Draft& draft) {
    const Extent& extent = route.selection->extent;
    Step* const last = draft.last_sweep_into(value);
    if (last == nullptr || last->run != play::sweep || route.kind != Kind::Rows || route.lanes == nullptr ||
        extent.box_lanes != extent.end - extent.begin)
        return false;
    Sweep& sweep = *last->sweep;
    for (const void* source : sweep.own_sources)
        if (overtakes(route.lanes, source, std::size_t{extent.box_lanes} * route.size)) return false;
    sweep.own_target = route.lanes;
    sweep.target = &sweep.own_target;
    return true;
}

} // namespace ki::simd
