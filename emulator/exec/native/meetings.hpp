// The collectives of native code, and its barriers within a tile.
#pragma once

#include "exec/native/owners.hpp"
#include "exec/sync/collective.hpp"
#include "ir/native.hpp"

#include <memory>

namespace ki::native {

class Meetings {
public:
    Meetings(ir::native::Context& context, GroupClock& clock, std::uint32_t lanes, std::uint32_t sub_group_size)
        : m_context(context), m_clock(clock), m_lanes(lanes), m_sub_group_size(sub_group_size) {}

    /// Each returns false if the code has to bail out. The whole group waits at this barrier.
    bool pass(const ir::Barrier& barrier, std::uint32_t tiles);
    /// For ir::native::Service::Meet.
    bool meet_in_tile(const ir::Barrier& barrier, std::uint32_t tile, std::uint64_t lanes);

private:
    void add_items(std::uint64_t lanes, std::uint32_t first);
    /// Among the items that have been added. Their results replace their values.
    void exchange(const ir::Barrier& barrier, std::uint32_t first, std::uint64_t* values, const std::uint64_t* sources);

    ir::native::Context& m_context;
    GroupClock& m_clock;
    std::uint32_t m_lanes;
    std::uint32_t m_sub_group_size;
    std::vector<std::uint32_t> m_items;
    std::unique_ptr<sync::Exchange> m_exchange;
};

} // namespace ki::native
