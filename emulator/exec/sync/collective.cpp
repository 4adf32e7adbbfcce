#include "exec/sync/collective.hpp"

#include "exec/ops/evaluate.hpp"

#include <algorithm>
#include <utility>

namespace ki::sync {
namespace {

using ir::Collective;

void combine(const ir::Barrier& barrier, std::span<const std::uint32_t> items, std::uint32_t first, Exchange& data) {
    std::uint64_t total = barrier.identity;
    if (barrier.collective == Collective::Ballot) {
        for (const std::uint32_t item : items) total |= std::uint64_t{data.values[item] != 0} << (item - first);
    } else {
        const ops::Function function = ops::function_for(barrier.combine, barrier.type);
        for (const std::uint32_t item : items) {
            const std::uint64_t before = total;
            total = item == items.front() ? data.values[item] : function(total, data.values[item], 0);
            data.results[item] = barrier.collective == Collective::ExclusiveScan ? before : total;
        }
        if (barrier.collective != Collective::Reduce) return;
    }
    for (const std::uint32_t item : items) data.results[item] = total;
}

} // namespace

void exchange(const ir::Barrier& barrier, std::span<const std::uint32_t> items, std::uint32_t first, Exchange& data) {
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
    if (barrier.collective == Collective::Match) {
        for (const std::uint32_t item : items) {
            data.results[item] = 0;
            for (const std::uint32_t other : items)
                data.results[item] |= std::uint64_t{data.values[other] == data.values[item]} << (other - first);
        }
        return;
    }
    if (barrier.cluster == 0) {
        combine(barrier, items, first, data);
        return;
    }
    for (auto begin = items.begin(); begin != items.end();) {
        const auto end = std::lower_bound(begin, items.end(), (*begin / barrier.cluster + 1) * barrier.cluster);
        combine(barrier, {std::exchange(begin, end), end}, first, data);
    }
}

} // namespace ki::sync
