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

inline Answer answer(ir::Query query, unsigned dimension, const ir::Range& range, const ir::Group& group) {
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
    }
    return {};
}

} // namespace ki::ops
