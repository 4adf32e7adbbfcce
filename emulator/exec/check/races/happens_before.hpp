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

#include "exec/check/races/plan.hpp"
#include "exec/check/races/release_graph.hpp"

#include <atomic>
#include <list>
#include <mutex>
#include <shared_mutex>

namespace ki::check {

class HappensBefore;

/// What the releases on one atomic have left there, for one scope.
struct Release {
    Relation relation;
    ir::MemoryScope scope;
    Record releaser; ///< The latest.
    const HappensBefore* thread;
    const ReleaseNode* node = nullptr;
    std::uint64_t sequence = 0; ///< Tells this release sequence from others.
};
using Releases = std::unordered_map<std::uintptr_t, std::vector<Release>>;

/// What the threads of a launch share.
struct SharedReleases {
    struct Stripe {
        std::mutex mutex;
        Releases releases;
    };
    std::array<Stripe, 31> stripes;
    std::mutex mutex;
    std::list<ReleaseGraph> graphs; ///< Each thread adds to its own.
    std::vector<HappensBefore*> threads;
    std::atomic<std::size_t> nodes = 0;
    std::atomic<std::uint64_t> sequences = 0;

    /// Threads share it while they use nodes, and the one that collects the graphs has it alone.
    std::shared_mutex use;
    /// The nodes that groups have made beyond a few for each item. Only those may be needless.
    std::atomic<std::size_t> surplus = 0;
    std::size_t min_collected = std::size_t{1} << 16U;
    std::uint64_t collections = 0;
};

class HappensBefore {
public:
    HappensBefore(const RecordLayout& layout, const SyncFeatures& sync, SharedReleases& shared, std::uint32_t capacity);
    HappensBefore(const HappensBefore&) = delete;
    HappensBefore& operator=(const HappensBefore&) = delete;
    ~HappensBefore();

    /// Nodes stay in place while one exists. The outermost of a thread may first collect the graphs, so it must come
    /// before any other lock.
    class Use {
    public:
        explicit Use(HappensBefore& order) : m_order(order) {
            if (order.has_atomic_order() && order.m_uses++ == 0) order.begin_use();
        }
        Use(const Use&) = delete;
        Use& operator=(const Use&) = delete;
        ~Use() {
            if (m_order.has_atomic_order() && --m_order.m_uses == 0) m_order.m_shared.use.unlock_shared();
        }

    private:
        HappensBefore& m_order;
    };
    /// A copy of a Release lasts only until this changes.
    std::uint64_t collections() const { return m_shared.collections; }

    /// These throw Unsupported past a limit.
    void begin_group(std::uint64_t position, std::uint32_t items);
    /// `item` is one of those that met.
    void meet(const ir::Barrier& barrier, std::uint32_t flags, std::uint32_t item);
    /// For a barrier of some items, as in sync::MeetingListener. An arrival releases, and a departure acquires.
    void arrive(std::uint32_t channel, std::span<const std::uint32_t> items);
    void depart(std::uint32_t channel, std::span<const std::uint32_t> items);
    void fence(std::uint32_t item, std::uint32_t flags, ir::Ordering ordering);
    void issue_copy(std::uint64_t event);
    void await_copies(std::uint64_t event);

    void note_accesses(std::span<const std::uint32_t> items, Relation relation);

    bool has_atomic_order() const { return m_sync.has_atomic_order[0] || m_sync.has_atomic_order[1]; }

    /// One atomic operation. It is made while this exists, and then told in order: acquire(), the access, release().
    class Atomic {
    public:
        Atomic(HappensBefore& order, std::uint32_t item, std::uintptr_t address, ir::Space space);
        void acquire(ir::MemoryOrder order, ir::MemoryScope scope);
        /// For one that writes. A plain atomic store ends the release sequences of other items.
        void release(ir::MemoryOrder order, ir::MemoryScope scope, bool is_store);

        /// What the atomic holds now, which a load of an older value passes to read_from() before it acquires.
        std::vector<Release> releases() const { return m_releases == nullptr ? std::vector<Release>() : *m_releases; }
        void read_from(std::vector<Release>& older) { m_releases = &older; }

    private:
        bool concerns(Relation relation, ir::MemoryOrder order, ir::MemoryScope scope, ir::MemoryScope level) const;
        Release* find(Relation relation, ir::MemoryScope level) const;
        void end_sequences();

        HappensBefore& m_order;
        Use m_use;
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

    /// `later` is made now. is_lined_up() considers only program order and barriers, and happens_before() atomics too.
    bool is_lined_up(Record earlier, Record later, Relation relation) const;
    bool happens_before(Record earlier, Record later, Relation relation);
    bool is_same_item(Record a, Record b) const { return m_layout.distance(a, b) == ir::MemoryScope::Item; }

    /// A barrier that the group has passed since an access, and that did not order it.
    struct Passed {
        ir::SiteId site = ir::none;
        std::uint32_t time = 0;
    };
    Passed last_barrier(ir::Scope scope) const { return m_last_barrier[scope == ir::Scope::Group ? 0 : 1]; }
    std::uint32_t time() const { return m_time; }
    std::uint32_t barrier_time(Relation relation) const { return m_barrier_time[relation]; }

private:
    using ByScope = std::array<const ReleaseNode*, ir::memory_scope_names.size()>;
    struct View {
        const ReleaseNode* acquired = nullptr;
        /// A release sequence that has all that the item has done and knows. Releasing there again, as a spinning item
        /// does, adds nothing.
        std::uint64_t published = 0;
        ByScope fenced{}; ///< What the item's release fences have made ready for its next atomic write.
                          /// By scope: a release fence's node, and the release sequence that already has it.
        std::array<std::pair<const ReleaseNode*, std::uint64_t>, ir::memory_scope_names.size()> fence_published{};
        ByScope pending_acquire{}; ///< What its atomic reads have seen, for its next acquire fence.
    };
    struct Copy {
        std::uint64_t event;
        std::uint32_t time;
    };

    void begin_use();
    void collect_graphs();
    void add_roots(Relation relation, std::vector<const ReleaseNode**>& roots);
    void tick();
    std::uint32_t first_pending_time() const { return m_pending.empty() ? m_time : m_pending.front().time; }
    /// Calls `visit(relation, level)` for each scope at which a release can meet an acquire.
    template <class Visit> void for_each_channel(Visit visit) const;
    const ReleaseNode* add(Relation relation, const ReleaseNode& node);
    const ReleaseNode* join(Relation relation, const ReleaseNode* own, const ReleaseNode* earlier);
    const ReleaseNode* snapshot(Relation relation, std::uint32_t item, const ReleaseNode* earlier);
    void share_acquired(Relation relation, std::uint32_t first, std::uint32_t end);

    const RecordLayout& m_layout;
    const SyncFeatures& m_sync;
    SharedReleases& m_shared;
    std::uint64_t m_group = 0;
    std::uint32_t m_items = 0;
    std::uint32_t m_time = 0; ///< Advanced by whatever can order one access of the group before another.
    std::array<std::uint32_t, relation_count> m_barrier_time{};
    std::vector<std::array<std::uint32_t, relation_count>> m_sub_group_time;
    std::array<Passed, 2> m_last_barrier;
    std::vector<Copy> m_pending;

    std::uint32_t m_copy_time = 0;

    bool m_has_views = false; ///< Whether any differs from the default.
    std::vector<std::array<View, 2>> m_views; ///< By item and relation.
    std::array<const ReleaseNode*, 2> m_group_acquired{};
    std::array<std::array<const ReleaseNode*, 2>, ir::named_barriers + 1> m_arrived{}; ///< By channel and relation.
    Releases m_local_releases;
    ReleaseGraph m_local_graph;
    ReleaseGraph* m_global_graph = nullptr;
    std::size_t m_group_nodes = 0;
    unsigned m_uses = 0;
    std::vector<std::uint32_t> m_image_fence_time; ///< By item; empty until one fences images.
    std::array<ReleaseGraphSearch, 2> m_searches;
};

} // namespace ki::check
