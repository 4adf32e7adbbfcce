// The collector of the release graph, on random graphs.
#include "exec/check/races/release_collector.hpp"
#include "support.hpp"

#include <random>

namespace ki::test {

TEST_CASE("collecting the release graph changes no answer, and leaves nodes for the items alone") {
    constexpr std::uint32_t items = 6;
    // The same bound holds for ten times the history.
    const std::uint32_t steps = GENERATE(5000, 50000);
    constexpr std::size_t max_kept = 1000;
    const ir::Range range{.global_size = {items, 1, 1}, .group_size = {items, 1, 1}};
    const check::RecordLayout layout(range, 1);
    for (unsigned seed = 0; seed < 100000 / steps; ++seed) {
        std::mt19937 random(seed);
        check::ReleaseGraph graph;
        // What each item has acquired, and then what three atomics hold.
        std::array<const check::ReleaseNode*, items + 3> sets{};
        for (std::uint32_t time = 1; time < steps; ++time) {
            // The first item stops early, so that one of its old releases stays needed.
            const std::uint32_t item = time < 50 ? random() % items : 1 + (random() % (items - 1));
            const check::ReleaseNode*& atomic = sets.at(items + (random() % 3));
            if (random() % 2 == 0) sets.at(item) = check::add_node(graph, {sets.at(item), atomic});
            else
                atomic = check::add_node(graph, {sets.at(item), random() % 8 == 0 ? nullptr : atomic,
                                                 layout.moment(0, time) | check::RecordLayout::by(item)});
        }
        const auto answers = [&] {
            check::ReleaseGraphSearch search(layout);
            std::vector<bool> all;
            for (const check::ReleaseNode* set : sets)
                for (std::uint32_t access = 0; access < items * steps; ++access)
                    all.push_back(
                        search.holds(set, layout.moment(0, access / items) | check::RecordLayout::by(access % items)));
            return all;
        };
        const std::vector<bool> before = answers();
        std::vector<const check::ReleaseNode**> roots;
        for (const check::ReleaseNode*& set : sets) roots.push_back(&set);
        const check::ReleaseGraph kept = check::collect(roots, layout);
        CHECK((answers() == before));
        CHECK(kept.size() <= max_kept);
    }
}

} // namespace ki::test
