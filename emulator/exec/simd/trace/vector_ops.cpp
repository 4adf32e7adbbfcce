#include "exec/simd/trace/vector_ops.hpp"

namespace ki::simd {
namespace {

using Kind = Route::Kind;

/// Whether each row is whole blocks that are consecutive in memory, or all one value.
bool is_tile(const Route& route) {
    return route.kind == Kind::Rows && route.rows.count > 1 && route.rows.length % block_lanes == 0 &&
           route.selection->extent.box_first == 0 && (route.rows.lane_step == 0 || route.rows.lane_step == route.size);
}

bool is_uniform(ir::SlotId slot, Interpreter& interpreter, const TraceBuilder& builder) {
    if (builder.known(slot) == Known::Unloaded) return builder.route(slot).kind == Kind::Scalar;
    return builder.is_fixed(slot) ? interpreter[slot].shape == Uniform : builder.known(slot) == Known::Scalar;
}

/// The usual step may find that these need no lanes.
bool has_short_cut(const Step& step, ir::Op op, Interpreter& interpreter, const TraceBuilder& builder) {
    const auto is_zero = [&](ir::SlotId slot) {
        return builder.is_fixed(slot) && interpreter[slot].shape == Uniform && interpreter[slot].base == 0;
    };
    if (ir::is_test(op)) return true;
    if (op == ir::Op::Select) return is_uniform(step.operands[0], interpreter, builder);
    return op == ir::Op::And && (is_zero(step.operands[0]) || is_zero(step.operands[1]));
}

/// Lengthens a chain by a vector operation that adds to its sums, if the factors move on evenly.
bool lengthen(VectorOp& chain, const VectorOp& next) {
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

bool write_vector_op(const Step& step, const ir::Instruction& instruction, Interpreter& interpreter,
                     TraceBuilder& builder) {
    const std::span operands = std::span(step.operands).first(ir::arity(instruction.op));
    if (std::ranges::any_of(operands, [&](ir::SlotId slot) { return builder.known(slot) == Known::Nothing; }) ||
        std::ranges::all_of(operands, [&](ir::SlotId slot) { return is_uniform(slot, interpreter, builder); }) ||
        has_short_cut(step, instruction.op, interpreter, builder))
        return false;
    // An affine value with a live scalar mostly stays affine.
    if (ir::is_integer(instruction.type) && std::ranges::all_of(operands, [&](ir::SlotId slot) {
            return is_uniform(slot, interpreter, builder) ||
                   (builder.is_fixed(slot) && interpreter[slot].shape == Affine);
        }))
        return false;

    VectorOp& vector_op = *builder.keep(VectorOp{.target = &interpreter[step.result].storage,
                                                 .begin = interpreter.extent().begin,
                                                 .end = interpreter.extent().end});
    for (const ir::SlotId slot : operands) {
        if (builder.known(slot) != Known::Unloaded) continue;
        const Route& route = builder.route(slot);
        if (is_tile(route) && step.variants->by_uniform_rows[0] != nullptr)
            vector_op.tile = {.length = route.rows.length, .count = route.rows.count, .terms = 1};
        else if (route.kind != Kind::Scalar && route.kind != Kind::InPlace) builder.fill(slot);
    }

    unsigned uniform = 0;
    for (std::size_t i = 0; i < ir::max_arity; ++i) vector_op.sources.at(i) = &vector_op.own_sources.at(i);
    for (std::size_t i = 0; i < operands.size(); ++i) {
        const ir::SlotId slot = operands[i];
        const ir::Type type = ir::operand_type(instruction.op, instruction.type, i);
        const void*& source = vector_op.own_sources.at(i);
        bool is_single = is_uniform(slot, interpreter, builder);
        vector_op.tile.row_steps[i] = is_single ? 0 : std::int64_t{vector_op.tile.length} * ir::size_of(type);
        if (builder.known(slot) == Known::Unloaded) {
            const Route& route = builder.route(slot);
            source = route.kind == Kind::InPlace ? route.lanes : route.rows.start;
            if (route.kind == Kind::Rows) vector_op.tile.row_steps[i] = route.rows.row_step;
            is_single |= route.rows.lane_step == 0;
        } else if (builder.is_fixed(slot)) {
            Register& value = builder.frozen(slot);
            source = is_single ? &value.base : interpreter.shaper().lanes(value, ir::is_wide(type));
        } else if (is_single) {
            source = &interpreter[slot].base;
        } else {
            vector_op.sources.at(i) = &interpreter[slot].lanes;
        }
        uniform |= (is_single ? 1U : 0U) << i;
    }
    vector_op.kernel = step.variants->by_uniform_operands[uniform];
    vector_op.tile_kernel = step.variants->by_uniform_rows[uniform];
    if (instruction.op == ir::Op::Fma && builder.known(operands[0]) == Known::Unloaded &&
        builder.known(operands[1]) == Known::Unloaded && builder.known(operands[2]) == Known::Lanes)
        vector_op.chain_kernel = interpreter.kernels().chains[ir::is_wide(instruction.type)][uniform];
    builder.emit({.run = vector_op.tile.count == 0 ? play::vector_op : play::vector_op_tile,
                  .result = step.result,
                  .vector_op = &vector_op});
    builder.merge_last_vector_ops(lengthen);
    return true;
}

bool vector_op_into_slot(ir::SlotId value, ir::SlotId slot, Interpreter& interpreter, TraceBuilder& builder) {
    Step* const last = builder.last_vector_op_into(value);
    if (last == nullptr) return false;
    last->result = slot;
    last->vector_op->target = &interpreter[slot].storage;
    builder.merge_last_vector_ops(lengthen);
    return true;
}

bool vector_op_into_memory(ir::SlotId value, const Route& route, TraceBuilder& builder) {
    const Extent& extent = route.selection->extent;
    Step* const last = builder.last_vector_op_into(value);
    if (last == nullptr || last->run != play::vector_op || route.kind != Kind::Rows || route.lanes == nullptr ||
        extent.box_lanes != extent.end - extent.begin)
        return false;
    VectorOp& vector_op = *last->vector_op;
    for (const void* source : vector_op.own_sources)
        if (overtakes(route.lanes, source, std::size_t{extent.box_lanes} * route.size)) return false;
    vector_op.own_target = route.lanes;
    vector_op.target = &vector_op.own_target;
    return true;
}

} // namespace ki::simd
