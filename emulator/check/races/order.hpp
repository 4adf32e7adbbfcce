// Happens-before, as the items of one group see it.
//
// The source is the memory model of the OpenCL API specification. An access comes before another of the same item;
// before what follows a barrier that fences its memory, in the items that met there; and, through a release that an
// acquire reads from, before what follows that acquire. Running in lock step orders nothing.
//
// It orders more than that model in three ways, all true of real devices. Two scopes need not be equal if each holds
// both items. A fence orders the memory that its flags name, wherever its atomic is. A sequentially consistent atomic
// and a fence of both kinds of memory can stand in for each other.
#pragma once

#include "check/races/knowledge.hpp"
#include "check/races/plan.hpp"

#include <atomic>
#include <mutex>

namespace ki::check {

class Order;

/// What the releases on one atomic have left there, for one scope.
struct Release {
    Relation relation;
    ir::Reach reach;
    Record releaser; ///< The latest.
    const Order* thread;
    const Knowledge* knowledge = nullptr;
    const Knowledge* sequence = nullptr; ///< Its first node, which tells this release sequence from others.
};
using Releases = std::unordered_map<std::uintptr_t, std::vector<Release>>;

/// What the threads of a launch share.
struct SharedOrder {
    struct Stripe {
        std::mutex mutex;
        Releases releases;
    };
    std::array<Stripe, 31> stripes;
    std::mutex mutex;
    std::deque<std::deque<Knowledge>> graphs; ///< Each thread adds to its own.
    std::atomic<std::size_t> nodes = 0;
};

class Order {
public:
    Order(const RecordLayout& layout, const Means& means, SharedOrder& shared, std::uint32_t capacity);

    /// These throw Unsupported past a limit.
    void begin_group(std::uint64_t position, std::uint32_t items);
    /// `item` is one of those that met.
    void meet(const ir::Barrier& barrier, std::uint32_t flags, std::uint32_t item);
    void fence(std::uint32_t item, std::uint32_t flags, ir::Ordering ordering);
    /// Every item may announce a copy or a wait; the first counts.
    void issue_copy(std::uint64_t event, std::uint64_t number);
    void await_copies(std::uint64_t event);

    void note_accesses(std::span<const std::uint32_t> items, Relation relation);

    bool has_atomic_order() const { return m_means.has_atomic_order[0] || m_means.has_atomic_order[1]; }

    /// One atomic operation. It is made while this exists, and then told in order: acquire(), the access, release().
    class Atomic {
    public:
        Atomic(Order& order, std::uint32_t item, std::uintptr_t address, ir::Space space);
        void acquire(ir::Order order, ir::Reach reach);
        /// For one that writes. A plain atomic store ends the release sequences of other items.
        void release(ir::Order order, ir::Reach reach, bool is_store);

    private:
        bool concerns(Relation relation, ir::Order order, ir::Reach reach, ir::Reach level) const;
        Release* find(Relation relation, ir::Reach level) const;
        void end_sequences();

        Order& m_order;
        std::uint32_t m_item;
        std::uintptr_t m_address;
        Relation m_relation;
        std::unique_lock<std::mutex> m_lock;
        Releases* m_all;
        std::vector<Release>* m_releases = nullptr;
    };

    /// The group and time of an access that is made now.
    Record now(Agent agent) const { return m_layout.moment(m_group, agent == Agent::Copy ? m_copy_time : m_time); }
    /// The records of this group from group_start() up to settled() come before all that it will still do.
    Record group_start() const { return m_layout.moment(m_group, 0); }
    Record settled(Relation relation) const {
        return m_layout.moment(m_group, std::min(m_barrier_time[relation], first_pending_time()));
    }

    /// `later` is made now. The first asks only the program and its barriers.
    bool is_lined_up(Record earlier, Record later, Relation relation) const;
    bool happens_before(Record earlier, Record later, Relation relation);

    /// A barrier that the group has passed since an access, and that did not order it.
    struct Passed {
        ir::SiteId site = ir::none;
        std::uint32_t time = 0;
    };
    Passed last_barrier(ir::Scope scope) const { return m_last_barrier[scope == ir::Scope::Group ? 0 : 1]; }
    std::uint32_t time() const { return m_time; }
    std::uint32_t barrier_time(Relation relation) const { return m_barrier_time[relation]; }

private:
    using ByReach = std::array<const Knowledge*, ir::reach_names.size()>;
    struct View {
        const Knowledge* known = nullptr;
        /// A release sequence that has all that the item has done and knows. Releasing there again, as a spinning item
        /// does, adds nothing.
        const Knowledge* told = nullptr;
        ByReach fenced{}; ///< What the item's release fences have made ready for its next atomic write.
                          /// The same as `told`, for one of those.
        std::array<std::pair<const Knowledge*, const Knowledge*>, ir::reach_names.size()> fence_told{};
        ByReach glimpsed{}; ///< What its atomic reads have seen, for its next acquire fence.
    };
    struct Copy {
        std::uint64_t event;
        std::uint32_t time;
    };

    void tick();
    std::uint32_t first_pending_time() const { return m_pending.empty() ? m_time : m_pending.front().time; }
    /// Calls `visit(relation, level)` for each scope at which a release can meet an acquire.
    template <class Visit> void for_each_channel(Visit visit) const;
    const Knowledge* add(Relation relation, const Knowledge& node);
    const Knowledge* join(Relation relation, const Knowledge* own, const Knowledge* earlier);
    const Knowledge* snapshot(Relation relation, std::uint32_t item, const Knowledge* earlier);
    void pool_knowledge(Relation relation, std::uint32_t first, std::uint32_t end);

    const RecordLayout& m_layout;
    const Means& m_means;
    SharedOrder& m_shared;
    std::uint64_t m_group = 0;
    std::uint32_t m_items = 0;
    std::uint32_t m_time = 0; ///< Advanced by whatever can order one access of the group before another.
    std::array<std::uint32_t, 2> m_barrier_time{};
    std::vector<std::array<std::uint32_t, 2>> m_sub_group_time;
    std::array<Passed, 2> m_last_barrier;
    std::vector<Copy> m_pending;
    std::uint64_t m_copies = 0;
    std::uint32_t m_copy_time = 0;

    bool m_has_views = false; ///< Whether any differs from the default.
    std::vector<std::array<View, 2>> m_views; ///< By item and relation.
    std::array<const Knowledge*, 2> m_group_knowledge{};
    Releases m_local_releases;
    std::deque<Knowledge> m_local_graph;
    std::deque<Knowledge>* m_global_graph = nullptr;
    std::array<KnowledgeSearch, 2> m_searches;
};

} // namespace ki::check
