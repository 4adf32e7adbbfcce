// Work-item queries and fences. Barriers are marked earlier, in frontend/barriers.cpp.
#include "frontend/builtins/builtins.hpp"

namespace ki::frontend {
namespace {

using ir::Query;

Number ask(const Call& call, Query query, unsigned dimension) {
    return {&call.builder, call.builder.query(query, dimension), uint64};
}

/// `beyond` is the answer for a dimension that does not exist.
Builtin per_dimension(Query query, unsigned beyond) {
    return [=](const Call& call) -> Numbers {
        const Number dimension = call[0][0];
        Number result = constant(call.builder, uint64, beyond);
        if (const auto known = call.builder.constant_bits(dimension.id))
            return {*known < 3 ? ask(call, query, static_cast<unsigned>(*known)) : result};
        for (unsigned candidate = 0; candidate < 3; ++candidate)
            result = select(dimension == candidate, ask(call, query, candidate), result);
        return {result};
    };
}

Builtin linear(Query id, Query size) {
    return [=](const Call& call) -> Numbers {
        const auto position = [&](unsigned dimension) {
            const Number value = ask(call, id, dimension);
            return id == Query::GlobalId ? value - ask(call, Query::GlobalOffset, dimension) : value;
        };
        return {(((position(2) * ask(call, size, 1)) + position(1)) * ask(call, size, 0)) + position(0)};
    };
}

Numbers fence(const Call& call) {
    call.builder.effect(ir::Op::Fence, ir::Type::I32, {call[0][0].id}, 0);
    return {};
}

} // namespace

void add_work_item_builtins(BuiltinTable& table) {
    table.insert({
        {"get_global_id", per_dimension(Query::GlobalId, 0)},
        {"get_local_id", per_dimension(Query::LocalId, 0)},
        {"get_group_id", per_dimension(Query::GroupId, 0)},
        {"get_global_offset", per_dimension(Query::GlobalOffset, 0)},
        {"get_global_size", per_dimension(Query::GlobalSize, 1)},
        {"get_local_size", per_dimension(Query::LocalSize, 1)},
        {"get_enqueued_local_size", per_dimension(Query::EnqueuedLocalSize, 1)},
        {"get_num_groups", per_dimension(Query::NumGroups, 1)},
        {"get_work_dim", [](const Call& call) { return Numbers{convert(ask(call, Query::WorkDim, 0), uint32)}; }},
        {"get_global_linear_id", linear(Query::GlobalId, Query::GlobalSize)},
        {"get_local_linear_id", linear(Query::LocalId, Query::LocalSize)},
        {"mem_fence", fence},
        {"read_mem_fence", fence},
        {"write_mem_fence", fence},
    });
}

} // namespace ki::frontend
