#include "simd/addressing.hpp"
#include "simd/script/script.hpp"

namespace ki::simd::play {
namespace {

std::size_t first_byte(const Route& route) {
    return std::size_t{route.selection->extent.box_first} * (route.size == 8 ? 8 : 4);
}

LaneSet lanes_of(const Route& route) {
    return {route.selection->lanes.data(), route.selection->extent.begin, route.selection->extent.end};
}

const void* stored_lanes(const Step* step, Machine& machine) {
    return machine.shaper().lanes(machine[step->operands[0]], step->route->size == 8, machine.scratch().values.data(),
                                  step->route->selection->extent);
}

const Step* load_scalar(const Step* step, Machine& machine) {
    machine[step->result].set_uniform(read_scalar(step->route->rows.start, step->route->size));
    return step + 1;
}

const Step* load_in_place(const Step* step, Machine& machine) {
    machine[step->result].set_varying();
    machine[step->result].lanes = step->route->lanes;
    return step + 1;
}

const Step* load_rows(const Step* step, Machine& machine) {
    const Route& route = *step->route;
    route.kernels->load_rows(static_cast<std::byte*>(machine[step->result].set_varying()) + first_byte(route),
                             route.rows);
    return step + 1;
}

const Step* gather(const Step* step, Machine& machine) {
    const Route& route = *step->route;
    route.kernels->gather(machine[step->result].set_varying(), route.rows.start, route.offsets, lanes_of(route));
    return step + 1;
}

const Step* store_rows(const Step* step, Machine& machine) {
    const Route& route = *step->route;
    route.kernels->store_rows(static_cast<const std::byte*>(stored_lanes(step, machine)) + first_byte(route),
                              route.rows);
    return step + 1;
}

const Step* store_blended(const Step* step, Machine& machine) {
    const Route& route = *step->route;
    machine.shaper().blend(route.lanes, machine[step->operands[0]], route.size == 8, route.selection->lanes,
                           route.selection->extent);
    return step + 1;
}

template <bool truth> const Step* store_where_of(const Step* step, Machine& machine) {
    const Route& route = *step->route;
    const Register& condition = machine[step->operands[1]];
    Mask mask; // NOLINT(cppcoreguidelines-pro-type-member-init): only the words of the group are used.
    for (std::uint32_t word = 0; word < machine.geometry().words(); ++word)
        mask[word] = route.selection->lanes[word] & (truth ? word_of(condition, word) : ~word_of(condition, word));
    const Extent& extent = route.selection->extent;
    if (route.kind == Route::Kind::Scattered)
        route.kernels->scatter(stored_lanes(step, machine), route.rows.start, route.offsets,
                               {mask.data(), extent.begin, extent.end}, route.own_bytes);
    else machine.shaper().blend(route.lanes, machine[step->operands[0]], route.size == 8, mask, extent);
    return step + 1;
}

const Step* scatter(const Step* step, Machine& machine) {
    const Route& route = *step->route;
    route.kernels->scatter(stored_lanes(step, machine), route.rows.start, route.offsets, lanes_of(route),
                           route.own_bytes);
    return step + 1;
}

void put(ir::SlotId slot, const Register& value, Machine& machine) {
    machine.shaper().copy(machine[slot], value, machine.plan().slots.classes[slot], machine.geometry().whole());
}

const Step* restore(const Checkpoint& checkpoint, Machine& machine) {
    for (const auto& [slot, value] : checkpoint.values) put(slot, *value, machine);
    machine.resume(checkpoint.flow);
    return checkpoint.step;
}

template <bool truth> const Step* guard_of(const Step* step, Machine& machine) {
    if (machine.common_truth(machine[step->operands[0]]) == truth) return step + 1;
    machine.director().note_miss(step->checkpoint->step);
    return restore(*step->checkpoint, machine);
}

} // namespace

const Step* select(const Step* step, Machine& machine) {
    machine.select(*step->selection);
    return step + 1;
}

const Step* sweep(const Step* step, Machine& machine) {
    const Sweep& sweep = *step->sweep;
    const std::array sources{*sweep.sources[0], *sweep.sources[1], *sweep.sources[2]};
    machine[step->result].set_varying();
    sweep.kernel(*sweep.target, sources[0], sources[1], sources[2], sweep.begin, sweep.end);
    return step + 1;
}

const Step* sweep_tile(const Step* step, Machine& machine) {
    const Sweep& sweep = *step->sweep;
    const std::array sources{*sweep.sources[0], *sweep.sources[1], *sweep.sources[2]};
    machine[step->result].set_varying();
    sweep.tile_kernel(*sweep.target, sources[0], sources[1], sources[2], sweep.tile);
    return step + 1;
}

const Step* fill(const Step* step, Machine& machine) {
    put(step->result, *step->value, machine);
    return step + 1;
}

const Step* move(const Step* step, Machine& machine) {
    machine.shaper().move(machine[step->move->to], machine[step->move->from], step->move->kind, step->move->last_use,
                          machine.extent());
    return step + 1;
}

const Step* merge(const Step* step, Machine& machine) {
    const Selection& selection = *step->merge->selection;
    machine.shaper().merge(machine[step->result], machine[step->operands[0]], step->merge->kind, selection.lanes,
                           selection.extent);
    return step + 1;
}

const Step* aim(const Step* step, Machine& machine) {
    const Step* const pure = step + 1;
    const Step* const store = step + 2;
    const Extent& extent = machine.extent();
    const unsigned size = store->access->access.component_size;
    Grid grid;
    if (!extent.fills_box || extent.box_lanes != extent.end - extent.begin ||
        !find_any_grid(*store, machine, ir::Op::Store, grid))
        return pure;
    std::byte* const memory = as_lanes(lay_out(grid, 0, extent), *grid.region, size, extent);
    if (memory == nullptr) return pure;
    for (const ir::SlotId slot : step->operands) {
        const Register& operand = machine[slot];
        if (operand.shape == Affine ||
            (operand.shape == Varying && overtakes(memory, operand.lanes, std::size_t{extent.box_lanes} * size)))
            return pure;
    }
    Register& result = machine[pure->result];
    void* const own = std::exchange(result.storage, memory);
    pure->run(pure, machine);
    result.storage = own;
    if (result.shape != Varying) return store;
    result.shape = Uniform;
    return store + 1;
}

Handler load(const Route& route) {
    if (route.kind == Route::Kind::Scalar) return load_scalar;
    if (route.kind == Route::Kind::InPlace) return load_in_place;
    return route.kind == Route::Kind::Rows ? load_rows : gather;
}

Handler store(const Route& route) {
    if (route.kind == Route::Kind::Blended) return store_blended;
    return route.kind == Route::Kind::Rows ? store_rows : scatter;
}

Handler store_where(bool truth) { return truth ? store_where_of<true> : store_where_of<false>; }

Handler guard(bool truth) { return truth ? guard_of<true> : guard_of<false>; }

const Step* detour(const Step* step, Machine& machine) {
    const Checkpoint& checkpoint = *step->checkpoint;
    const Step* const reached = machine.run_until(restore(checkpoint, machine), checkpoint.rejoin);
    if (machine.has_ended_turn()) return reached;
    machine.forget_parked();
    return step + 1;
}

const Step* leave(const Step* step, Machine& machine) { return restore(*step->checkpoint, machine); }

const Step* end(const Step* /*step*/, Machine& /*machine*/) { return nullptr; }

} // namespace ki::simd::play
