// Shrinks the release graph, so that a loop of releases takes memory for its items and not for its iterations.
//
// An item's release holds all that its earlier ones do. So a node is needless if each root that reaches it also reaches
// a later node of its item, and an edge is needless if its roots have another way to the same node.
#pragma once

#include "exec/check/races/release_graph.hpp"

#include <span>

namespace ki::check {

/// Returns a new graph, and points each root to a node there that stands for the same accesses. The old nodes are of
/// no more use. A root may be null.
ReleaseGraph collect(std::span<const ReleaseNode** const> roots, const RecordLayout& layout);

} // namespace ki::check
