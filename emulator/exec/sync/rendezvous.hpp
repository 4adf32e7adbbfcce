// Where the items of a group meet: at barriers, at collectives, and at the exit.
//
// What one item of a group or sub-group executes must be executed by all, in the same iteration of each loop around it
// and with the same arguments; ir::SyncRules may excuse those that have left. ir::Scope has the rules of the other
// barriers. Once no item can run, each waiting one has either met the others or diverged.
// Not seen: differing iterations of a loop that is entered at two places, which OpenCL leaves to the implementation.
#pragma once

#include "exec/sync/collective.hpp"
#include "findings/log.hpp"
#include "ir/range.hpp"

#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <vector>

namespace ki::sync {

/// A branch, and the way that an item went there.
struct Decision {
    const ir::Terminator* branch = nullptr;
    bool outcome = false;
};

/// Finds the last branch that two items took together and in different ways, with the second item's outcome.
using PartingFinder = std::function<std::optional<Decision>(std::uint32_t, std::uint32_t)>;

/// Whether an engine has to remember how items went at this branch.
inline bool can_part(const ir::Terminator& branch) { return branch.decides_barrier && branch.site != ir::none; }

/// Is told of the meetings at barriers that are fences.
class MeetingListener {
public:
    /// The channel of a mask, after those of the named barriers.
    static constexpr std::uint32_t mask_channel = ir::named_barriers;

    MeetingListener() = default;
    MeetingListener(const MeetingListener&) = delete;
    MeetingListener& operator=(const MeetingListener&) = delete;
    virtual ~MeetingListener() = default;

    /// A whole group or sub-group has met, and `item` is one of it.
    virtual void note_meeting(const ir::Barrier& barrier, std::uint32_t flags, std::uint32_t item) = 0;
    /// For any other meeting: those who depart follow all who have arrived on that channel since the last departure.
    virtual void note_arrival(std::uint32_t channel, std::span<const std::uint32_t> items) = 0;
    virtual void note_departure(std::uint32_t channel, std::span<const std::uint32_t> items) = 0;

    /// Tells of items that meet at a Mask. `is_whole` says that they are all that is left of their sub-group.
    void note_masked_meeting(const ir::Barrier& barrier, std::span<const std::uint32_t> items, bool is_whole) {
        if (is_whole) return note_meeting(barrier, ir::local_fence | ir::global_fence, items[0]);
        note_arrival(mask_channel, items);
        note_departure(mask_channel, items);
    }
};

class Rendezvous {
public:
    /// `max_keys` bounds ir::Barrier::keys().
    Rendezvous(const ir::Range& range, ir::SyncRules rules, std::uint32_t capacity, std::size_t max_keys,
               MeetingListener& listener);

    /// A group starts. Its `padding` items never run.
    void open(std::uint32_t items, std::span<const std::uint32_t> padding);

    /// A running item stops in one of these ways. For a collective, its part of exchange() is set first.
    void wait(std::uint32_t item, const ir::Barrier& barrier, std::span<const std::uint32_t> keys) {
        m_is_untouched = false;
        if (barrier.scope != ir::Scope::Group) ++m_sub_group_waiters;
        else if (m_group_waiters++ == 0) m_first_waiter = item;
        else m_disagrees |= !waits_at(m_first_waiter, &barrier, keys);
        m_states[item] = {findings::Party::State::Waiting, barrier.site, &barrier};
        for (std::size_t i = 0; i < keys.size(); ++i) m_keys[(item * m_stride) + i] = keys[i];
    }
    void leave(std::uint32_t item, const ir::Terminator& exit);
    void abandon(std::uint32_t item, ir::SiteId loop);

    /// Made on first use, since most kernels have no collective.
    Exchange& exchange() {
        if (!m_exchange) m_exchange = std::make_unique<Exchange>();
        return *m_exchange;
    }

    struct Release {
        std::span<const std::uint32_t> items; ///< They are running again, and have their results in exchange().
        bool is_whole_group = false;
        const ir::Barrier* barrier = nullptr; ///< Where the whole group has met.
    };
    /// Lets those go on that have met.
    Release release();

    bool is_anyone_waiting() const { return m_group_waiters + m_sub_group_waiters > 0; }
    bool is_sub_group_waiting() const { return m_sub_group_waiters > 0; }
    findings::Party::State state_of(std::uint32_t item) const { return m_states[item].state; }
    /// Whether items wait at a collective of the active items, which will go on without the others in the end.
    bool is_anyone_waiting_for_a_while() const;
    std::vector<findings::Party> parties(std::uint32_t first, std::uint32_t end) const;
    bool is_abandoned() const { return m_is_abandoned; }
    /// Whether the group cannot meet any more, whatever the running items do.
    bool has_diverged() const { return m_group_waiters > 0 && m_disagrees; }

    /// Called when no item can run and none is released. Notes a divergence or an interruption, if there is one.
    void close(findings::Log& log, const PartingFinder& find_parting) const;

private:
    struct ItemState {
        findings::Party::State state = findings::Party::State::Running;
        ir::SiteId site = ir::none;
        const ir::Barrier* barrier = nullptr;
    };

    std::span<const std::uint32_t> keys_of(std::uint32_t item) const;
    bool waits_at(std::uint32_t item, const ir::Barrier* barrier, std::span<const std::uint32_t> keys) const {
        bool is_same = m_states[item].barrier == barrier;
        for (std::size_t i = 0; i < keys.size(); ++i) is_same &= keys[i] == m_keys[(item * m_stride) + i];
        return is_same;
    }
    bool are_together(std::uint32_t a, std::uint32_t b) const;
    bool is_before(std::uint32_t a, std::uint32_t b) const;
    void release_sub_group(std::uint32_t first, std::uint32_t end);
    void release_with(std::uint32_t leader, std::uint32_t first, std::uint32_t end);
    bool has_left(std::uint32_t item) const;
    /// The lanes of a sub-group that have not left.
    std::uint64_t live_lanes(std::uint32_t first, std::uint32_t end) const;
    void release_masks(std::uint32_t first, std::uint32_t end);
    void arrive_at_named(std::uint32_t first, std::uint32_t end);
    void release_named(std::uint32_t number);
    void let_go(std::span<const std::uint32_t> items);

    findings::LogKey cause(std::uint32_t first, std::uint32_t end) const;

    const ir::Range& m_range;
    ir::SyncRules m_rules;
    MeetingListener& m_listener;
    std::size_t m_stride;
    std::vector<ItemState> m_states;
    std::vector<std::uint32_t> m_keys;
    std::unique_ptr<Exchange> m_exchange;
    std::vector<std::uint32_t> m_released;
    struct Named {
        std::uint32_t count = 0;
        std::uint32_t sub_groups = 0; ///< That have arrived.
        std::vector<std::uint32_t> waiting;
    };
    std::vector<Named> m_named; ///< By number; empty until an item comes to one.
    std::vector<bool> m_has_arrived; ///< By sub-group: it waits in m_named.
    std::uint32_t m_items = 0;
    std::uint32_t m_expected = 0; ///< All but masked padding.
    std::uint32_t m_group_waiters = 0;
    std::uint32_t m_sub_group_waiters = 0;
    std::uint32_t m_first_waiter = 0;
    unsigned m_stalls = 0;
    bool m_disagrees = false;
    bool m_is_abandoned = false;
    bool m_is_untouched = true;
};

} // namespace ki::sync
