#include "exec/native/meetings.hpp"

#include <bit>

namespace ki::native {

void Meetings::add_items(std::uint64_t lanes, std::uint32_t first) {
    for (; lanes != 0; lanes &= lanes - 1) m_items.push_back(first + std::countr_zero(lanes));
}

void Meetings::exchange(const ir::Barrier& barrier, std::uint32_t first, std::uint64_t* values,
                        const std::uint64_t* sources) {
    if (!m_exchange) m_exchange = std::make_unique_for_overwrite<sync::Exchange>();
    const bool has_sources = barrier.collective == ir::Collective::Shuffle;
    for (const std::uint32_t item : m_items) {
        m_exchange->values[item] = values[item];
        if (has_sources) m_exchange->sources[item] = static_cast<std::uint32_t>(sources[item]);
    }
    sync::exchange(barrier, m_items, first, *m_exchange);
    for (const std::uint32_t item : m_items) values[item] = m_exchange->results[item];
    m_items.clear();
}

bool Meetings::pass(const ir::Barrier& barrier, std::uint32_t tiles) {
    if (barrier.collective != ir::Collective::None) {
        for (std::uint32_t tile = 0; tile < tiles; ++tile) add_items(m_context.present[tile], tile * m_lanes);
        exchange(barrier, 0, m_context.values.data(), m_context.sources.data());
    }
    return m_clock.pass_barrier(barrier.is_fence ? m_context.keys[0] : 0);
}

bool Meetings::meet_in_tile(const ir::Barrier& barrier, std::uint32_t tile, std::uint64_t lanes) {
    const std::uint64_t present = m_context.operands[2][0];
    const auto* const arguments = &m_context.operands[3];
    const bool is_masked = barrier.scope == ir::Scope::Mask;
    while (lanes != 0) {
        const unsigned leader = std::countr_zero(lanes);
        const unsigned first = leader & ~(m_sub_group_size - 1);
        std::uint64_t party = present & ((UINT64_MAX >> (64 - m_sub_group_size)) << first);
        if (barrier.scope == ir::Scope::ActiveItems) party &= lanes;
        if (is_masked) party &= arguments[barrier.arguments - 1][leader] << first;
        if ((party & ~lanes) != 0 || ((party >> leader) & 1U) == 0) return false;
        for (std::size_t i = 0; i < barrier.arguments; ++i)
            for (std::uint64_t rest = party; rest != 0; rest &= rest - 1)
                if (arguments[i][std::countr_zero(rest)] != arguments[i][leader]) return false;
        if (barrier.collective != ir::Collective::None) {
            add_items(party, 0);
            exchange(barrier, first, m_context.operands[0].data(), m_context.operands[1].data());
        }
        // A meeting of fewer lanes is taken to order nothing, which can only cause a needless bail-out.
        const auto flags =
            static_cast<std::uint32_t>(is_masked ? ir::local_fence | ir::global_fence : arguments[0][leader]);
        if (barrier.is_fence && party == present && !m_clock.pass_barrier_in_tile(flags, tile)) return false;
        lanes &= ~party;
    }
    return true;
}

} // namespace ki::native
