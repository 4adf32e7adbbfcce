#include "exec/check/races/happens_before.hpp"

#include "exec/check/races/release_collector.hpp"
#include "support/error.hpp"

#include <map>

namespace ki::check {
namespace {

using ir::MemoryScope;

constexpr std::size_t max_nodes = std::size_t{40} << 20U;
constexpr std::size_t nodes_per_count = 1024;
constexpr std::size_t expected_nodes_per_item = 8;

[[noreturn]] void refuse(std::uint64_t limit, const char* what) {
    throw Unsupported("the race checker is limited to " + std::to_string(limit) + " " + what + "; use --check uninit");
}

constexpr std::size_t index(MemoryScope scope) { return static_cast<std::size_t>(scope); }

} // namespace

HappensBefore::HappensBefore(const RecordLayout& layout, const SyncFeatures& sync, SharedReleases& shared,
                             std::uint32_t capacity)
    : m_layout(layout), m_sync(sync), m_shared(shared), m_sub_group_time(layout.sub_group_of(capacity - 1) + 1),
      m_views(has_atomic_order() ? capacity : 0), m_searches{ReleaseGraphSearch(layout), ReleaseGraphSearch(layout)} {
    if (!has_atomic_order()) return;
    const std::scoped_lock lock(shared.mutex);
    m_global_graph = &shared.graphs.emplace_back();
    shared.threads.push_back(this);
}

HappensBefore::~HappensBefore() {
    const std::scoped_lock lock(m_shared.mutex);
    std::erase(m_shared.threads, this);
}

void HappensBefore::begin_group(std::uint64_t position, std::uint32_t items) {
    if (position > m_layout.max_group()) refuse(m_layout.max_group() + 1, "groups of this kernel");
    const Use use(*this);
    m_group = position;
    m_group_nodes = 0;
    m_image_fence_time.clear();
    m_items = items;
    m_time = 1;
    m_barrier_time = {1, 1, 1};
    m_last_barrier = {};
    m_pending.clear();

    if (m_sync.has_sub_group_barriers) std::ranges::fill(m_sub_group_time, std::array<std::uint32_t, relation_count>{});
    if (!std::exchange(m_has_views, false)) return;
    std::ranges::fill(m_views, std::array<View, 2>{});
    m_group_acquired = {};
    m_arrived = {};
    m_local_releases.clear();
    m_local_graph.clear();
    m_searches[local_relation].forget();
}

void HappensBefore::tick() {
    if (++m_time == m_layout.max_time()) refuse(m_time, "barriers and releases per group in this launch");
}

// ---- Barriers and copies

void HappensBefore::meet(const ir::Barrier& barrier, std::uint32_t flags, std::uint32_t item) {
    const Use use(*this);
    tick();
    const bool is_group = barrier.scope == ir::Scope::Group;
    m_last_barrier[is_group ? 0 : 1] = {barrier.site, m_time};
    const std::uint32_t sub_group = m_layout.sub_group_of(item);
    if ((flags & ir::image_fence) != 0)
        (is_group ? m_barrier_time : m_sub_group_time[sub_group])[image_relation] = m_time;
    for (const Relation relation : relations) {
        if ((flags & flag_of(relation)) == 0) continue;
        (is_group ? m_barrier_time : m_sub_group_time[sub_group])[relation] = m_time;
        if (!m_has_views) continue;
        const std::uint32_t size = is_group ? m_items : m_layout.sub_group_size();
        const std::uint32_t first = item / size * size;
        share_acquired(relation, first, std::min(first + size, m_items));
        if (is_group) m_group_acquired[relation] = m_views[0][relation].acquired;
    }
}

void HappensBefore::arrive(std::uint32_t channel, std::span<const std::uint32_t> items) {
    if (!has_atomic_order()) return;
    const Use use(*this);
    m_has_views = true;
    for (const Relation relation : relations) {
        const ReleaseNode*& all = m_arrived.at(channel)[relation];
        if (m_sync.has_atomic_order[relation])
            for (const std::uint32_t item : items) all = snapshot(relation, item, all);
    }
    tick();
}

void HappensBefore::depart(std::uint32_t channel, std::span<const std::uint32_t> items) {
    if (!has_atomic_order()) return;
    const Use use(*this);
    for (const Relation relation : relations) {
        // Each of them has arrived, so this has all that it had acquired.
        const ReleaseNode* const all = std::exchange(m_arrived.at(channel)[relation], nullptr);
        for (const std::uint32_t item : items)
            std::tie(m_views[item][relation].acquired, m_views[item][relation].published) = std::pair(all, 0);
    }
}

void HappensBefore::share_acquired(Relation relation, std::uint32_t first, std::uint32_t end) {
    const ReleaseNode* all = nullptr;
    const ReleaseNode* previous = nullptr;
    for (std::uint32_t item = first; item < end; ++item)
        if (const ReleaseNode* acquired = m_views[item][relation].acquired;
            std::exchange(previous, acquired) != acquired)
            all = join(relation, acquired, all);
    for (std::uint32_t item = first; item < end; ++item)
        std::tie(m_views[item][relation].acquired, m_views[item][relation].published) = std::pair(all, 0);
}

void HappensBefore::issue_copy(std::uint64_t event) {
    tick();
    m_copy_time = m_time;
    m_pending.push_back({event, m_time});
    tick();
}

void HappensBefore::await_copies(std::uint64_t event) {
    if (std::erase_if(m_pending, [&](const Copy& copy) { return copy.event == event; }) == 0) return;
    for (std::array<View, 2>& views : m_views) views[0].published = views[1].published = 0;
}

void HappensBefore::note_accesses(std::span<const std::uint32_t> items, Relation relation) {
    if (!m_has_views || relation == image_relation) return;
    for (const std::uint32_t item : items) m_views[item][relation].published = 0;
}

// ---- Atomics and fences

template <class Visit> void HappensBefore::for_each_channel(Visit visit) const {
    for (const Relation relation : relations) {
        if (!m_sync.has_atomic_order[relation]) continue;
        const auto is_used = [&](MemoryScope level) { return m_sync.scopes[index(level)]; };
        if (is_used(MemoryScope::SubGroup)) visit(relation, MemoryScope::SubGroup);
        if (is_used(MemoryScope::Group) || (relation == local_relation && is_used(MemoryScope::Device)))
            visit(relation, MemoryScope::Group);
        if (relation == global_relation && is_used(MemoryScope::Device)) visit(relation, MemoryScope::Device);
    }
}

const ReleaseNode* HappensBefore::add(Relation relation, const ReleaseNode& node) {
    ReleaseGraph& graph = relation == local_relation ? m_local_graph : *m_global_graph;
    ++m_group_nodes;
    if (m_group_nodes % nodes_per_count == 0 && m_group_nodes > expected_nodes_per_item * m_items)
        m_shared.surplus += nodes_per_count;
    const bool is_counted = relation == global_relation && graph.size() % nodes_per_count == 0;
    const std::size_t nodes = is_counted ? m_shared.nodes += nodes_per_count : graph.size();
    if (nodes > max_nodes) refuse(max_nodes, "releases and acquires");
    return add_node(graph, node);
}

const ReleaseNode* HappensBefore::join(Relation relation, const ReleaseNode* own, const ReleaseNode* earlier) {
    if (earlier == nullptr || own == earlier || (own != nullptr && own->earlier == earlier)) return own;
    return own == nullptr ? earlier : add(relation, {own, earlier});
}

const ReleaseNode* HappensBefore::snapshot(Relation relation, std::uint32_t item, const ReleaseNode* earlier) {
    return add(relation, {m_views[item][relation].acquired, earlier, now(Agent::Item) | RecordLayout::by(item),
                          m_barrier_time[relation], m_sub_group_time[m_layout.sub_group_of(item)][relation],
                          first_pending_time()});
}

void HappensBefore::fence(std::uint32_t item, std::uint32_t flags, ir::Ordering ordering) {
    if ((flags & ir::image_fence) != 0) {
        tick();
        m_image_fence_time.resize(m_items);
        m_image_fence_time[item] = m_time;
    }
    if (!has_atomic_order()) return;
    const Use use(*this);
    m_has_views = true;
    const auto concerns = [&](Relation relation, MemoryScope level) {
        return (flags & flag_of(relation)) != 0 && level <= ordering.scope;
    };
    if (ir::acquires(ordering.order))
        for_each_channel([&](Relation relation, MemoryScope level) {
            View& view = m_views[item][relation];
            if (!concerns(relation, level)) return;
            view.acquired = join(relation, view.acquired, view.pending_acquire[index(level)]);
            view.published = 0;
        });
    if (!ir::releases(ordering.order)) return;
    std::array<const ReleaseNode*, 2> made{};
    for_each_channel([&](Relation relation, MemoryScope level) {
        if (!concerns(relation, level)) return;
        if (made[relation] == nullptr) made[relation] = snapshot(relation, item, nullptr);
        m_views[item][relation].fenced[index(level)] = made[relation];
    });
    tick();
}

HappensBefore::Atomic::Atomic(HappensBefore& order, std::uint32_t item, std::uintptr_t address, ir::Space space)
    : m_order(order), m_use(order), m_item(item), m_address(address), m_relation(relation_of(space)),
      m_all(&order.m_local_releases) {
    order.m_has_views = true;
    if (m_relation == global_relation) {
        SharedReleases::Stripe& stripe = order.m_shared.stripes[address % order.m_shared.stripes.size()];
        m_lock = std::unique_lock(stripe.mutex);
        m_all = &stripe.releases;
    }
    if (const auto found = m_all->find(address); found != m_all->end()) m_releases = &found->second;
}

bool HappensBefore::Atomic::concerns(Relation relation, ir::MemoryOrder order, MemoryScope scope,
                                     MemoryScope level) const {
    return level <= scope && (relation == m_relation || order == ir::MemoryOrder::Sequential);
}

Release* HappensBefore::Atomic::find(Relation relation, MemoryScope level) const {
    if (m_releases == nullptr) return nullptr;
    const Record self = m_order.now(Agent::Item) | RecordLayout::by(m_item);
    const auto found = std::ranges::find_if(*m_releases, [&](const Release& release) {
        return release.relation == relation && release.scope == level &&
               m_order.m_layout.distance(release.releaser, self) <= level;
    });
    return found == m_releases->end() ? nullptr : &*found;
}

void HappensBefore::Atomic::acquire(ir::MemoryOrder order, MemoryScope scope) {
    m_order.for_each_channel([&](Relation relation, MemoryScope level) {
        const Release* release = find(relation, level);
        if (release == nullptr) return;
        View& view = m_order.m_views[m_item][relation];
        const bool is_acquired = ir::acquires(order) && concerns(relation, order, scope, level);
        if (!is_acquired && !m_order.m_sync.has_fences) return;
        const ReleaseNode*& target = is_acquired ? view.acquired : view.pending_acquire[index(level)];
        target = m_order.join(relation, target, release->node);
        if (is_acquired && view.published != release->sequence) view.published = 0;
    });
}

void HappensBefore::Atomic::end_sequences() {
    const RecordLayout& layout = m_order.m_layout;
    const Record self = layout.identity(m_order.now(Agent::Item) | RecordLayout::by(m_item));
    // The item's own sequence goes on, even through the read-modify-writes of others.
    for (Release& release : *m_releases) {
        if (layout.identity(release.releaser) == self) continue;
        // The item cannot be in a sequence of another group's own, whose nodes may have been freed.
        if (layout.distance(release.releaser, self) > release.scope) release.node = nullptr;
        while (release.node != nullptr &&
               (release.node->release == 0 || layout.identity(release.node->release) != self))
            release.node = release.node->earlier;
        if (release.node != nullptr) release.releaser = release.node->release;
        release.sequence = 0;
    }
    std::erase_if(*m_releases, [](const Release& release) { return release.node == nullptr; });
    for (Release& release : *m_releases) {
        if (release.node->earlier == nullptr && release.sequence != 0) continue;
        ReleaseNode alone = *release.node;
        alone.earlier = nullptr;
        release.node = m_order.add(release.relation, alone);
        release.sequence = ++m_order.m_shared.sequences;
    }
}

void HappensBefore::Atomic::release(ir::MemoryOrder order, MemoryScope scope, bool is_store) {
    if (is_store && m_releases != nullptr) end_sequences();
    bool has_snapshot = false;
    const Record self = m_order.now(Agent::Item) | RecordLayout::by(m_item);
    m_order.for_each_channel([&](Relation relation, MemoryScope level) {
        const bool is_released = ir::releases(order) && concerns(relation, order, scope, level);
        View& view = m_order.m_views[m_item][relation];
        const ReleaseNode* fenced = view.fenced[index(level)];
        if (!is_released && fenced == nullptr) return;
        Release* release = find(relation, level);
        if (release != nullptr && is_released && view.published == release->sequence) return;
        if (release != nullptr && !is_released &&
            std::exchange(view.fence_published[index(level)], {fenced, release->sequence}) ==
                std::pair(fenced, release->sequence))
            return;
        if (release == nullptr) {
            if (m_releases == nullptr) m_releases = &(*m_all)[m_address];
            // What this thread's earlier groups left for their own items is of no more use.
            std::erase_if(*m_releases, [&](const Release& old) {
                return old.thread == &m_order && old.scope < MemoryScope::Device &&
                       old.releaser < m_order.group_start();
            });
            release = &m_releases->emplace_back(Release{relation, level, self, &m_order});
        }
        release->releaser = self;
        release->node = is_released ? m_order.snapshot(relation, m_item, release->node)
                                    : m_order.add(relation, {fenced, release->node});
        if (release->sequence == 0) release->sequence = ++m_order.m_shared.sequences;
        if (is_released) view.published = release->sequence;
        has_snapshot |= is_released;
    });
    if (has_snapshot) m_order.tick();
}

// ---- Collection

void HappensBefore::begin_use() {
    const auto is_due = [this] {
        return m_shared.surplus >= m_shared.min_collected && 2 * m_shared.surplus > m_shared.nodes;
    };
    if (is_due()) {
        const std::scoped_lock alone(m_shared.use, m_shared.mutex);
        if (is_due()) collect_graphs();
    }
    m_shared.use.lock_shared();
}

void HappensBefore::add_roots(Relation relation, std::vector<const ReleaseNode**>& roots) {
    m_searches[relation].forget();
    roots.push_back(&m_group_acquired[relation]);
    for (auto& channel : m_arrived) roots.push_back(&channel[relation]);
    for (std::array<View, 2>& views : m_views) {
        View& view = views[relation];
        view.fence_published = {};
        roots.push_back(&view.acquired);
        for (const ReleaseNode*& node : view.fenced) roots.push_back(&node);
        for (const ReleaseNode*& node : view.pending_acquire) roots.push_back(&node);
    }
    for (auto& [address, releases] : m_local_releases)
        for (Release& release : releases)
            if (release.relation == relation) roots.push_back(&release.node);
}

void HappensBefore::collect_graphs() {
    std::vector<const ReleaseNode**> global_roots;
    std::map<std::uint64_t, std::vector<const ReleaseNode**>> local_roots; // By running group.
    std::vector<HappensBefore*> threads = m_shared.threads;
    std::erase_if(threads, [](const HappensBefore* thread) { return !thread->m_has_views; });
    for (HappensBefore* thread : threads) {
        thread->add_roots(global_relation, global_roots);
        thread->add_roots(local_relation, local_roots[thread->m_group]);
    }
    const auto is_left_over = [&](const Release& release) {
        return release.scope < MemoryScope::Device && !local_roots.contains(m_layout.group(release.releaser));
    };
    for (SharedReleases::Stripe& stripe : m_shared.stripes) {
        for (auto& [address, releases] : stripe.releases) {
            std::erase_if(releases, is_left_over);
            for (Release& release : releases)
                (release.relation == global_relation ? global_roots : local_roots[m_layout.group(release.releaser)])
                    .push_back(&release.node);
        }
    }
    ReleaseGraph kept = collect(global_roots, m_layout);
    m_shared.nodes = kept.size();
    for (ReleaseGraph& graph : m_shared.graphs) graph.clear();
    m_global_graph->swap(kept);
    for (HappensBefore* thread : threads) {
        thread->m_local_graph = collect(local_roots[thread->m_group], m_layout);
        m_shared.nodes += thread->m_local_graph.size();
    }
    m_shared.surplus = 0;
    ++m_shared.collections;
}

// ---- Questions

bool HappensBefore::is_lined_up(Record earlier, Record later, Relation relation) const {
    const MemoryScope distance = m_layout.distance(earlier, later);
    if (distance == MemoryScope::Device) return false;
    const std::uint32_t time = m_layout.time(earlier);
    if (agent_of(earlier) == Agent::Copy)
        return time == m_layout.time(later) || std::ranges::count(m_pending, time, &Copy::time) == 0;
    if (time < m_barrier_time[relation]) return true;
    // Any item may do a copy's work.
    if (agent_of(later) == Agent::Copy) return m_items == 1 && time < m_layout.time(later);
    const std::uint32_t item = m_layout.item(later);
    if (distance <= MemoryScope::SubGroup && time < m_sub_group_time[m_layout.sub_group_of(item)][relation])
        return true;
    if (distance != MemoryScope::Item) return false;
    // An item sees its own write to an image only after a fence.
    return relation != image_relation || !is_write(earlier) || is_write(later) ||
           (!m_image_fence_time.empty() && time < m_image_fence_time[item]);
}

bool HappensBefore::happens_before(Record earlier, Record later, Relation relation) {
    if (is_lined_up(earlier, later, relation)) return true;
    if (!m_has_views || relation == image_relation) return false;
    const bool is_anyones = agent_of(later) == Agent::Copy && m_items > 1;
    return m_searches[relation].holds(
        is_anyones ? m_group_acquired[relation] : m_views[m_layout.item(later)][relation].acquired, earlier);
}

} // namespace ki::check
