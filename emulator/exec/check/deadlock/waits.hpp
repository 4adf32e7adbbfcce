// The loops in which an item may wait for another or be stuck, and what decides how they go on.
#pragma once

#include "exec/memory/address_space.hpp"
#include "ir/loops.hpp"

#include <map>

namespace ki::check {

class Waits {
public:
    /// Marks as observed the accesses that are polls, or that write what is polled.
    Waits(ir::Kernel& kernel, bool may_buffers_overlap);

    bool is_empty() const { return m_states.empty(); }
    const ir::Loops& loops() const { return m_loops; }

    /// The parameters of a waiting loop that its branches depend on, or null for any other loop. A waiting loop's
    /// end depends on no counter, so it may wait for memory to change, or never end at all.
    const std::vector<ir::ValueId>* state_of(ir::BlockId loop) const {
        const auto found = m_states.find(loop);
        return found == m_states.end() ? nullptr : &found->second;
    }
    bool is_in_waiting_loop(ir::BlockId loop) const;

    /// Whether a waiting loop's branches depend on an access's result.
    bool is_poll(std::uint32_t access) const { return m_polls[access]; }
    /// Whether a waiting loop reads the object; for ir::none, whether one reads any.
    bool is_polled(ir::ObjectId object) const;
    bool can_other_groups_change(ir::ObjectId object) const;
    bool can_wait_for_other_groups() const;

    /// Whether no buffer that is taken to be apart from a polled one overlaps it.
    bool holds_for(std::span<const memory::Binding> bindings) const;

    /// The first place after a loop that writes an object, or else the first before it.
    ir::SiteId find_writer(ir::ObjectId object, ir::BlockId loop) const;

private:
    class Slice;
    bool is_written(ir::ObjectId object) const { return m_written[object] || m_written.back(); }
    void mark(std::vector<bool>& objects, ir::ObjectId object) const;

    const ir::Kernel& m_kernel;
    bool m_may_buffers_overlap;
    ir::Loops m_loops;
    std::map<ir::BlockId, std::vector<ir::ValueId>> m_states;
    std::vector<bool> m_polls;
    /// By object, and last for accesses whose object is not known.
    std::vector<bool> m_polled;
    std::vector<bool> m_written;
};

} // namespace ki::check
