#include "exec/check/races/release_collector.hpp"

#include <boost/container/small_vector.hpp>

#include <map>
#include <ranges>
#include <unordered_map>
#include <vector>

namespace ki::check {
namespace {

/// The highest roots are told apart. All that the others reach is kept.
constexpr std::size_t max_distinct_roots = 8191;

/// A set of roots. Bit 0 stands for all that are not told apart.
class Roots {
public:
    static Roots single(std::size_t bit) {
        Roots roots;
        roots.m_words.resize((bit / 64) + 1);
        roots.m_words.back() = std::uint64_t{1} << (bit % 64);
        return roots;
    }

    /// Returns whether any of them may be new.
    bool add(const Roots& other) {
        m_words.resize(std::max(m_words.size(), other.m_words.size()));
        std::uint64_t fresh = other.m_words[0] & 1U;
        for (std::size_t i = 0; i < other.m_words.size(); ++i) {
            fresh |= other.m_words[i] & ~m_words[i];
            m_words[i] |= other.m_words[i];
        }
        return fresh != 0;
    }

private:
    boost::container::small_vector<std::uint64_t, 4> m_words;
};

class Collector {
public:
    explicit Collector(const RecordLayout& layout) : m_layout(layout) {}

    ReleaseGraph run(std::span<const ReleaseNode** const> roots) {
        for (const ReleaseNode** root : roots)
            if (*root != nullptr) m_frontier[{(*root)->height, *root}];
        std::size_t bit = 0;
        for (auto& [node, reaching] : m_frontier) reaching = Roots::single(++bit <= max_distinct_roots ? bit : 0);
        while (!m_frontier.empty()) visit_highest();
        for (Visit& visit : std::views::reverse(m_visits)) visit.copy = copy(visit.needed);
        for (const ReleaseNode** root : roots) *root = copy_of(*root);
        return std::move(m_graph);
    }

private:
    struct Visit {
        ReleaseNode needed; ///< The node without its needless parts.
        const ReleaseNode* copy = nullptr;
    };
    /// These roots each reach a release of one item that is no older than `time`.
    struct Covered {
        std::uint32_t time = 0;
        Roots roots;
    };

    /// All nodes that lead to the highest have been visited, so its roots are known.
    void visit_highest() {
        const auto entry = m_frontier.extract(m_frontier.begin());
        const ReleaseNode& node = *entry.key().second;
        ReleaseNode needed = node;
        if (node.release != 0 && is_covered(node.release, entry.mapped())) needed.release = 0;
        for (const ReleaseNode** part : {&needed.earlier, &needed.own})
            if (*part != nullptr && !m_frontier[{(*part)->height, *part}].add(entry.mapped())) *part = nullptr;
        node.height = static_cast<std::uint32_t>(m_visits.size());
        m_visits.push_back({needed});
    }

    bool is_covered(Record release, const Roots& roots) {
        const std::uint32_t time = m_layout.time(release);
        Covered& covered = m_covered.try_emplace(m_layout.identity(release), time).first->second;
        const bool is_reached_by_more = covered.roots.add(roots);
        const bool is_older = time <= covered.time;
        if (is_reached_by_more) covered.time = std::min(covered.time, time);
        return is_older && !is_reached_by_more;
    }

    const ReleaseNode* copy_of(const ReleaseNode* old) const {
        return old == nullptr ? nullptr : m_visits[old->height].copy;
    }

    const ReleaseNode* copy(ReleaseNode node) {
        node.own = copy_of(node.own);
        node.earlier = copy_of(node.earlier);
        if (node.release == 0 && (node.own == nullptr || node.earlier == nullptr || node.own == node.earlier))
            return node.own == nullptr ? node.earlier : node.own;
        return add_node(m_graph, node);
    }

    const RecordLayout& m_layout;
    std::map<std::pair<std::uint32_t, const ReleaseNode*>, Roots, std::greater<>> m_frontier;
    std::unordered_map<Record, Covered> m_covered; ///< By item.
    std::deque<Visit> m_visits;
    ReleaseGraph m_graph;
};

} // namespace

ReleaseGraph collect(std::span<const ReleaseNode** const> roots, const RecordLayout& layout) {
    return Collector(layout).run(roots);
}

} // namespace ki::check
