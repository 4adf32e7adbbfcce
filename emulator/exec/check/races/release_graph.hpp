// The release graph: which accesses of other items an item is ordered after, through atomics.
//
// A vector clock would have an entry per item of the launch, and each acquire would read it all. Instead a release adds
// one node to a graph, and the graph is searched only for two accesses that conflict with no barrier between them.
#pragma once

#include "exec/check/races/record.hpp"

#include <algorithm>
#include <deque>
#include <unordered_map>
#include <unordered_set>

namespace ki::check {

/// A set of accesses: those that came before a release, and those of two other sets. It never changes.
struct ReleaseNode {
    const ReleaseNode* own = nullptr; ///< What the releasing item had acquired.
    const ReleaseNode* earlier = nullptr; ///< What the releases before it on the same atomic left there.
    Record release = 0; ///< Its item and time; zero for a mere union.
    /// The accesses before these times are in the set: the group's, the sub-group's, and those of async copies.
    std::uint32_t group_time = 0;
    std::uint32_t sub_group_time = 0;
    std::uint32_t copy_time = 0;
    /// Above that of each of its parts. The collector overwrites it.
    mutable std::uint32_t height = 0;
};

/// Its nodes stay where they are.
using ReleaseGraph = std::deque<ReleaseNode>;

inline const ReleaseNode* add_node(ReleaseGraph& graph, ReleaseNode node) {
    node.height =
        1 + std::max(node.own == nullptr ? 0 : node.own->height, node.earlier == nullptr ? 0 : node.earlier->height);
    return &graph.emplace_back(node);
}

/// Tells whether a set holds an access. It keeps what it has seen for the next question about the same or a larger set.
class ReleaseGraphSearch {
public:
    explicit ReleaseGraphSearch(const RecordLayout& layout) : m_layout(layout) {}

    bool holds(const ReleaseNode* set, Record access);
    /// Drops what it has seen. It must be called before the nodes are freed.
    void forget();

private:
    struct Progress {
        const ReleaseNode* root = nullptr;
        std::unordered_set<const ReleaseNode*> reached;
        std::deque<const ReleaseNode*> unopened;
        std::unordered_map<std::uint64_t, std::uint32_t> times; ///< The accesses of each Party before these are held.
    };

    /// A group, a sub-group, an item, or a group's async copies.
    using Party = std::uint64_t;
    std::array<Party, 4> parties_of(Record record) const;
    std::array<std::uint32_t, 4> times_of(const ReleaseNode& node) const;

    bool is_near(const ReleaseNode* node, Record access, unsigned depth) const;
    bool has_seen(Record access) const;
    void open_next();
    void take_over_former();

    const RecordLayout& m_layout;
    Progress m_current;
    Progress m_former; ///< The largest of the earlier searches, which the current one may run into.
};

} // namespace ki::check
