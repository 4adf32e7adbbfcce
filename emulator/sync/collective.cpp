#include "sync/collective.hpp"

#include "ops/evaluate.hpp"

#include <algorithm>

namespace ki::sync {

void exchange(const ir::Barrier& barrier, std::span<const std::uint32_t> items, std::uint32_t first, Exchange& data) {
    using ir::Collective;
    if (barrier.collective == Collective::None) return;
    if (barrier.collective == Collective::Shuffle) {
        const bool has_no_gaps = items.back() - items.front() + 1 == items.size();
        for (const std::uint32_t item : items) {
            const std::uint64_t source = std::uint64_t{first} + data.sources[item];
            const bool is_there = source >= items.front() && source <= items.back() &&
                                  (has_no_gaps || std::binary_search(items.begin(), items.end(), source));
            data.results[item] =
                is_there || !barrier.is_shadow ? data.values[is_there ? source : item] : barrier.identity;
        }
        return;
    }
    std::uint64_t total = barrier.identity;
    if (barrier.collective == Collective::Ballot) {
        for (const std::uint32_t item : items) total |= std::uint64_t{data.values[item] != 0} << (item - first);
    } else {
        const ops::Function combine = ops::function_for(barrier.combine, barrier.type);
        for (const std::uint32_t item : items) {
            const std::uint64_t before = total;
            total = item == items.front() ? data.values[item] : combine(total, data.values[item], 0);
            data.results[item] = barrier.collective == Collective::ExclusiveScan ? before : total;
        }
        if (barrier.collective != Collective::Reduce) return;
    }
    for (const std::uint32_t item : items) data.results[item] = total;
}

} // namespace ki::sync
