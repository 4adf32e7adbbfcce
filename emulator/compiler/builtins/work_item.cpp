// Work-item queries.
#include "compiler/builtins/builtins.hpp"

namespace ki::compiler {
namespace {

using ir::Query;

/// `beyond` is the answer for a dimension that does not exist.
Builtin per_dimension(Query query, unsigned beyond) {
    return [=](const Call& call) -> Numbers {
        const Number dimension = call[0][0];
        Number result = constant(call.builder, uint64, beyond);
        if (const auto known = call.builder.constant_bits(dimension.id))
            return {*known < ir::dimensions_of(query) ? ask(call, query, static_cast<unsigned>(*known)) : result};
        for (unsigned candidate = 0; candidate < ir::dimensions_of(query); ++candidate)
            result = select(dimension == candidate, ask(call, query, candidate), result);
        return {result};
    };
}

Number linear(const Call& call, Query id, Query size) {
    const auto position = [&](unsigned dimension) {
        const Number value = ask(call, id, dimension);
        return id == Query::GlobalId ? value - ask(call, Query::GlobalOffset, dimension) : value;
    };
    return (((position(2) * ask(call, size, 1)) + position(1)) * ask(call, size, 0)) + position(0);
}

Number items_in(const Call& call, Query size) {
    return convert(ask(call, size, 0) * ask(call, size, 1) * ask(call, size, 2), uint32);
}
Number sub_groups_in(const Call& call, Query size) {
    return (items_in(call, size) + sub_group_size(call) - 1) / sub_group_size(call);
}
Number sub_group_id(const Call& call) {
    return convert(local_linear_id(call), uint32) >> apply(ir::Op::Popcount, {sub_group_size(call) - 1});
}

Builtin scalar(Number (*function)(const Call&)) {
    return [function](const Call& call) { return Numbers{convert(function(call), call.result_type)}; };
}

} // namespace

Number ask(const Call& call, Query query, unsigned dimension) {
    return {&call.builder, call.builder.query(query, dimension), uint64};
}
Number local_linear_id(const Call& call) { return linear(call, Query::LocalId, Query::LocalSize); }
Number sub_group_size(const Call& call) { return convert(ask(call, Query::SubGroupSize), uint32); }

Number own_sub_group_size(const Call& call) {
    return min(sub_group_size(call), items_in(call, Query::LocalSize) - (sub_group_id(call) * sub_group_size(call)));
}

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
        {"get_work_dim", scalar([](const Call& call) { return ask(call, Query::WorkDim); })},
        {"get_global_linear_id",
         scalar([](const Call& call) { return linear(call, Query::GlobalId, Query::GlobalSize); })},
        {"get_local_linear_id", scalar(local_linear_id)},
        {"get_sub_group_id", scalar(sub_group_id)},
        {"get_sub_group_size", scalar(own_sub_group_size)},
        {"get_max_sub_group_size", scalar(sub_group_size)},
        {"get_num_sub_groups", scalar([](const Call& call) { return sub_groups_in(call, Query::LocalSize); })},
        {"get_enqueued_num_sub_groups",
         scalar([](const Call& call) { return sub_groups_in(call, Query::EnqueuedLocalSize); })},
        // These four are ki-emu's own.
        {"get_problem_size", per_dimension(Query::ProblemSize, 1)},
        {"get_problem_group_size", per_dimension(Query::ProblemGroupSize, 1)},
        {"get_present_count", scalar([](const Call& call) { return ask(call, Query::PresentCount); })},
        {"get_present_rank", scalar([](const Call& call) { return ask(call, Query::PresentRank); })},

    });
}

} // namespace ki::compiler
