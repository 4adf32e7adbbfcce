// CUDA's barriers and warp functions, as compiler/cuda/ptx_warp.cpp calls them. A mask is the last argument.
#include "ir/cuda.hpp"
#include "compiler/builtins/builtins.hpp"

namespace ki::compiler {
namespace {

using ir::Collective;
using ir::Op;
using ir::Scope;

Number all_memory(const Call& call) { return constant(call.builder, uint32, ir::local_fence | ir::global_fence); }

Call as_barrier(Call call) {
    call.shown_name = "barrier";
    return call;
}

/// Lanes that name each other meet in any iteration of a loop.
Number meet_lanes(Call call, ir::Barrier barrier, Number value = {}, Number source = {}) {
    const Number mask = call.arguments.back().values[0].as_unsigned();
    if (call.builder.constant_bits(mask.id) != UINT32_MAX) {
        const Number lane = convert(local_linear_id(call), uint32) & (ir::warp_size - 1);
        call.builder.require(ir::Rule::OwnLane, (((mask >> lane) & 1) != 0).id, ir::none, convert(mask, uint64).id,
                             convert(lane, uint64).id);
    }
    call.loops.clear();
    barrier.scope = Scope::Mask;
    return meet(call, barrier, barrier.is_fence ? Numbers{all_memory(call), mask} : Numbers{mask}, value, source);
}

Numbers shuffle(const Call& call) {
    return {meet_lanes(call, {.collective = Collective::Shuffle}, call[0][0], call[1][0])};
}

/// For those that give a set of lanes.
Builtin of_lanes(Collective collective) {
    return [collective](const Call& call) {
        return Numbers{convert(meet_lanes(call, {.collective = collective}, convert(call[0][0], uint64)), uint32)};
    };
}

Builtin reduce(Op if_signed, Op if_unsigned) {
    return [=](const Call& call) {
        return Numbers{meet_lanes(
            call, {.collective = Collective::Reduce, .combine = call[0][0].type.is_signed() ? if_signed : if_unsigned},
            call[0][0])};
    };
}

Builtin reduce_block(Op combine) {
    return [combine](const Call& call) {
        const Number result = meet(call, {.collective = Collective::Reduce, .combine = combine}, {}, call[0][0]);
        meet(as_barrier(call), {.is_fence = true}, {all_memory(call)});
        return Numbers{result};
    };
}

/// Its arguments are the number, the count of threads, and whether all come to this very instruction.
Builtin named(bool is_arrival) {
    return [is_arrival](const Call& given) {
        Call call = as_barrier(given);
        const auto [number, count] = std::pair(call[0][0], call[1][0]);
        const auto is_zero = [&](Number value) { return call.builder.constant_bits(value.id) == 0; };
        if (!is_arrival && is_zero(number) && is_zero(count) && !is_zero(call[2][0])) {
            meet(call, {.is_fence = true}, {all_memory(call)});
            return Numbers{};
        }
        call.builder.require(ir::Rule::BarrierCount,
                             ((number < ir::named_barriers) & ((count & (ir::warp_size - 1)) == 0)).id, ir::none,
                             convert(number, uint64).id, convert(count, uint64).id);
        call.loops.clear();
        meet(call, {.scope = Scope::Named, .is_fence = true, .is_arrival = is_arrival},
             {all_memory(call), number, count});
        return Numbers{};
    };
}

Numbers sync_warp(const Call& call) {
    meet_lanes(as_barrier(call), {.is_fence = true});
    return {};
}

Numbers active_lanes(const Call& call) {
    return {convert(meet(call, {.scope = Scope::ActiveItems, .collective = Collective::Ballot}, {},
                         constant(call.builder, uint64, 1)),
                    uint32)};
}

} // namespace

void add_cuda_builtins(BuiltinTable& table) {
    for (const std::string mode : {"", "_up", "_down", "_xor"}) table.emplace("__shfl" + mode + "_sync", shuffle);
    for (const std::string mode : {"ballot", "all", "any", "uni"})
        table.emplace("__" + mode + "_sync", of_lanes(Collective::Ballot));
    table.insert({
        {"__match_any_sync", of_lanes(Collective::Match)},
        {"__match_all_sync", of_lanes(Collective::Match)},
        {"__reduce_add_sync", reduce(Op::Add, Op::Add)},
        {"__reduce_min_sync", reduce(Op::MinS, Op::MinU)},
        {"__reduce_max_sync", reduce(Op::MaxS, Op::MaxU)},
        {"__reduce_and_sync", reduce(Op::And, Op::And)},
        {"__reduce_or_sync", reduce(Op::Or, Op::Or)},
        {"__reduce_xor_sync", reduce(Op::Xor, Op::Xor)},
        {"__syncwarp", sync_warp},
        {"__activemask", active_lanes},
        {"__barrier_sync", named(false)},
        {"__barrier_arrive", named(true)},
        {"__syncthreads_count", reduce_block(Op::Add)},
        {"__syncthreads_and", reduce_block(Op::And)},
        {"__syncthreads_or", reduce_block(Op::Or)},
    });
}

bool is_cuda_builtin(const std::string& name) {
    static const BuiltinTable own = [] {
        BuiltinTable table;
        add_cuda_builtins(table);
        return table;
    }();
    return own.contains(name);
}

} // namespace ki::compiler
