#include "exec/simd/addressing.hpp"
#include "exec/simd/trace/trace.hpp"

namespace ki::simd::play {
namespace {

std::size_t first_byte(const Route& route) {
    return std::size_t{route.selection->extent.box_first} * (route.size == 8 ? 8 : 4);
}

LaneSet lanes_of(const Route& route) {
    return {route.selection->lanes.data(), route.selection->extent.begin, route.selection->extent.end};
}

const void* stored_lanes(const Step* step, Interpreter& interpreter) {
    return interpreter.shaper().lanes(interpreter[step->operands[0]], step->route->size == 8,
                                      interpreter.scratch().values.data(), step->route->selection->extent);
}

const Step* load_scalar(const Step* step, Interpreter& interpreter) {
    interpreter[step->result].set_uniform(read_scalar(step->route->rows.start, step->route->size));
    return step + 1;
}

const Step* load_in_place(const Step* step, Interpreter& interpreter) {
    interpreter[step->result].set_varying();
    interpreter[step->result].lanes = step->route->lanes;
    return step + 1;
}

const Step* load_rows(const Step* step, Interpreter& interpreter) {
    const Route& route = *step->route;
    route.kernels->load_rows(static_cast<std::byte*>(interpreter[step->result].set_varying()) + first_byte(route),
                             route.rows);
    return step + 1;
}

const Step* gather(const Step* step, Interpreter& interpreter) {
    const Route& route = *step->route;
    route.kernels->gather(interpreter[step->result].set_varying(), route.rows.start, route.offsets, lanes_of(route));
    return step + 1;
}

const Step* store_rows(const Step* step, Interpreter& interpreter) {
    const Route& route = *step->route;
    route.kernels->store_rows(static_cast<const std::byte*>(stored_lanes(step, interpreter)) + first_byte(route),
                              route.rows);
    return step + 1;
}

const Step* store_blended(const Step* step, Interpreter& interpreter) {
    const Route& route = *step->route;
    interpreter.shaper().blend(route.lanes, interpreter[step->operands[0]], route.size == 8, route.selection->lanes,
                               route.selection->extent);
    return step + 1;
}

template <bool truth> const Step* store_where_of(const Step* step, Interpreter& interpreter) {
    const Route& route = *step->route;
    const Register& condition = interpreter[step->operands[1]];
    Mask mask; // NOLINT(cppcoreguidelines-pro-type-member-init): only the words of the group are used.
    for (std::uint32_t word = 0; word < interpreter.geometry().words(); ++word)
        mask[word] = route.selection->lanes[word] & (truth ? word_of(condition, word) : ~word_of(condition, word));
    const Extent& extent = route.selection->extent;
    if (route.kind == Route::Kind::Scattered)
        route.kernels->scatter(stored_lanes(step, interpreter), route.rows.start, route.offsets,
                               {mask.data(), extent.begin, extent.end}, route.own_bytes);
    else interpreter.shaper().blend(route.lanes, interpreter[step->operands[0]], route.size == 8, mask, extent);
    return step + 1;
}

const Step* scatter(const Step* step, Interpreter& interpreter) {
    const Route& route = *step->route;
    route.kernels->scatter(stored_lanes(step, interpreter), route.rows.start, route.offsets, lanes_of(route),
                           route.own_bytes);
    return step + 1;
}

void put(ir::SlotId slot, const Register& value, Interpreter& interpreter) {
    interpreter.shaper().copy(interpreter[slot], value, interpreter.plan().slots.classes[slot],
                              interpreter.geometry().whole());
}

const Step* restore(const Checkpoint& checkpoint, Interpreter& interpreter) {
    for (const auto& [slot, value] : checkpoint.values) put(slot, *value, interpreter);
    interpreter.resume(checkpoint.flow);
    return checkpoint.step;
}

template <bool truth> const Step* guard_of(const Step* step, Interpreter& interpreter) {
    if (interpreter.common_truth(interpreter[step->operands[0]]) == truth) return step + 1;
    interpreter.trace_policy().note_miss(step->checkpoint->step);
    return restore(*step->checkpoint, interpreter);
}

} // namespace

const Step* select(const Step* step, Interpreter& interpreter) {
    interpreter.select(*step->selection);
    return step + 1;
}

const Step* vector_op(const Step* step, Interpreter& interpreter) {
    const VectorOp& vector_op = *step->vector_op;
    const std::array sources{*vector_op.sources[0], *vector_op.sources[1], *vector_op.sources[2]};
    interpreter[step->result].set_varying();
    vector_op.kernel(*vector_op.target, sources[0], sources[1], sources[2], vector_op.begin, vector_op.end);
    return step + 1;
}

const Step* vector_op_tile(const Step* step, Interpreter& interpreter) {
    const VectorOp& vector_op = *step->vector_op;
    const std::array sources{*vector_op.sources[0], *vector_op.sources[1], *vector_op.sources[2]};
    interpreter[step->result].set_varying();
    vector_op.tile_kernel(*vector_op.target, sources[0], sources[1], sources[2], vector_op.tile);
    return step + 1;
}

const Step* fill(const Step* step, Interpreter& interpreter) {
    put(step->result, *step->value, interpreter);
    return step + 1;
}

const Step* move(const Step* step, Interpreter& interpreter) {
    interpreter.shaper().move(interpreter[step->move->to], interpreter[step->move->from], step->move->kind,
                              step->move->last_use, interpreter.extent());
    return step + 1;
}

const Step* merge(const Step* step, Interpreter& interpreter) {
    const Selection& selection = *step->merge->selection;
    interpreter.shaper().merge(interpreter[step->result], interpreter[step->operands[0]], step->merge->kind,
                               selection.lanes, selection.extent);
    return step + 1;
}

const Step* aim(const Step* step, Interpreter& interpreter) {
    const Step* const pure = step + 1;
    const Step* const store = step + 2;
    const Extent& extent = interpreter.extent();
    const unsigned size = store->access->access.component_size;
    Grid grid;
    if (!extent.fills_box || extent.box_lanes != extent.end - extent.begin ||
        !find_any_grid(*store, interpreter, ir::Op::Store, grid))
        return pure;
    std::byte* const memory = as_lanes(lay_out(grid, 0, extent), *grid.region, size, extent);
    if (memory == nullptr) return pure;
    for (const ir::SlotId slot : step->operands) {
        const Register& operand = interpreter[slot];
        if (operand.shape == Affine ||
            (operand.shape == Varying && overtakes(memory, operand.lanes, std::size_t{extent.box_lanes} * size)))
            return pure;
    }
    Register& result = interpreter[pure->result];
    void* const own = std::exchange(result.storage, memory);
    pure->run(pure, interpreter);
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

const Step* detour(const Step* step, Interpreter& interpreter) {
    const Checkpoint& checkpoint = *step->checkpoint;
    const Step* const reached = interpreter.run_until(restore(checkpoint, interpreter), checkpoint.rejoin);
    if (interpreter.has_ended_turn()) return reached;
    interpreter.forget_parked();
    return step + 1;
}

const Step* leave(const Step* step, Interpreter& interpreter) { return restore(*step->checkpoint, interpreter); }

const Step* end(const Step* /*step*/, Interpreter& /*interpreter*/) { return nullptr; }

} // namespace ki::simd::play
