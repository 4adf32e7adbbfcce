// What each work-item query means.
#pragma once

#include "ir/program.hpp"
#include "ir/range.hpp"

namespace ki::ops {

/// An answer is `base`, plus the item's local id in the dimension asked about if `adds_local_id`.
struct Answer {
    std::uint64_t base = 0;
    bool adds_local_id = false;
};

/// `padding` counts the items of the group that do not run.
inline Answer answer(ir::Query query, unsigned dimension, const ir::Range& range, const ir::Group& group,
                     std::size_t padding) {
    const auto extent = [&](const auto& of_problem, const ir::Index& of_range) -> std::uint64_t {
        if (range.problem.rank == 0) return dimension < 3 ? of_range[dimension] : 1;
        return dimension < range.problem.rank ? of_problem[dimension] : 1;
    };
    switch (query) {
    case ir::Query::GlobalId: return {group.first[dimension], true};
    case ir::Query::LocalId: return {0, true};
    case ir::Query::GroupId: return {group.id[dimension]};
    case ir::Query::GlobalSize: return {range.global_size[dimension]};
    case ir::Query::LocalSize: return {group.size[dimension]};
    case ir::Query::EnqueuedLocalSize: return {range.group_size[dimension]};
    case ir::Query::NumGroups: return {range.groups()[dimension]};
    case ir::Query::GlobalOffset: return {range.offset[dimension]};
    case ir::Query::WorkDim: return {range.dimensions};
    case ir::Query::SubGroupSize: return {range.sub_group_size};
    case ir::Query::ProblemSize: return {extent(range.problem.size, range.global_size)};
    case ir::Query::ProblemGroupSize: return {extent(range.problem.group_size, range.group_size)};
    case ir::Query::PresentCount: return {group.items() - padding};
    case ir::Query::PresentRank: break; // It is not affine: see engine::Worker::answer().
    }
    return {};
}

} // namespace ki::ops
