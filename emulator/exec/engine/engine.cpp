#include "exec/engine/engine.hpp"

#include "exec/engine/resident_groups.hpp"

namespace ki::engine {

Worker::Worker(const Launch& launch, std::uint32_t capacity, memory::PrivateLayout layout, std::size_t max_keys)
    : m_launch(launch), m_memory(launch.kernel, launch.bindings, capacity, layout, m_log),
      m_observer(launch, capacity, m_memory, m_log),
      m_rendezvous(launch.range, launch.kernel.sync, capacity, max_keys, m_observer) {
    if (launch.named_group_size)
        m_log.rename_items(
            [&launch](ir::ItemId item) { return ir::regrouped(item, launch.range, *launch.named_group_size); });
}

std::uint64_t Worker::run(std::uint64_t first, std::uint64_t end) {
    const ir::Index groups = m_launch.range.groups();
    ir::Index id = ir::unravel(first, groups);
    for (m_position = first; m_position < end && !m_launch.stop.load(std::memory_order_relaxed); ++m_position) {
        const std::uint64_t linear = m_launch.schedule.group_at(m_position, ir::volume(groups));
        if (m_launch.schedule.seed != 0 || m_launch.schedule.is_reversed) id = ir::unravel(linear, groups);
        m_first_turn.reset();
        m_group = ir::Group(m_launch.range, id);
        m_log.begin_group(linear);
        m_memory.clear();
        if (m_launch.range.problem.padding != ir::Padding::Run) find_padding(linear);
        m_rendezvous.open(m_group.items(), m_padding);
        m_observer.begin_group(m_position, m_group.items(),
                               m_group.items() - static_cast<std::uint32_t>(m_padding.size()));
        run_group();
        m_observer.end_group(!m_rendezvous.is_anyone_waiting() && !m_rendezvous.is_abandoned());
        m_log.end_group();
        if (m_log.interruption() && is_runaway()) {
            m_log.mark_runaway();
            break;
        }
        for (unsigned d = 0; d < 3 && ++id[d] == groups[d]; ++d) id[d] = 0;
    }
    return m_position - first;
}

void Worker::find_padding(std::uint64_t linear) {
    const ir::Problem& problem = m_launch.range.problem;
    std::array<std::uint64_t, ir::max_rank> inside{};
    bool is_partial = false;
    for (unsigned d = 0; d < problem.rank; ++d) {
        const std::uint64_t groups = ((problem.size[d] - 1) / problem.group_size[d]) + 1;
        inside[d] = problem.size[d] - (linear % groups * problem.group_size[d]);
        is_partial |= inside[d] < problem.group_size[d];
        linear /= groups;
    }
    m_padding.clear();
    for (std::uint32_t item = 0; is_partial && item < m_group.items(); ++item) {
        unsigned d = 0;
        for (std::uint64_t rest = item; d < problem.rank && rest % problem.group_size[d] < inside[d]; ++d)
            rest /= problem.group_size[d];
        if (d < problem.rank) m_padding.push_back(item);
    }
}

std::uint64_t Worker::answer(ir::Query query, unsigned dimension, std::uint32_t item) const {
    if (query == ir::Query::PresentRank)
        return item - static_cast<std::uint64_t>(std::ranges::lower_bound(m_padding, item) - m_padding.begin());
    const ops::Answer shared = answer(query, dimension);
    return shared.base + (shared.adds_local_id ? ir::unravel(item, m_group.size)[dimension] : 0);
}

std::size_t max_keys(const ir::Kernel& kernel) {
    std::size_t most = 0;
    for (const ir::Barrier& barrier : kernel.barriers) most = std::max(most, barrier.keys());
    return most;
}

/// A loop that has run off its buffer may take hours to end, and its fault is known long before.
bool Worker::is_runaway() const {
    constexpr std::uint64_t per_item = std::uint64_t{1} << 15U;
    constexpr std::uint64_t at_least = std::uint64_t{1} << 22U;
    return m_memory.dropped_accesses() > std::max(at_least, per_item * m_group.items());
}

bool Worker::should_abandon(unsigned turns_since_divergence) const {
    return m_launch.stop.load(std::memory_order_relaxed) || turns_since_divergence > max_turns_since_divergence ||
           is_runaway();
}

void Worker::test_patience(ir::SiteId loop) {
    const Patience* const patience = m_launch.patience;
    if (patience == nullptr || !patience->on_end || m_has_lost_patience) return;
    if (!m_first_turn) m_first_turn = support::Clock::now();
    if (support::seconds_since(*m_first_turn) < patience->seconds) return;
    m_has_lost_patience = true;
    patience->on_end(m_launch.schedule.group_at(m_position, ir::volume(m_launch.range.groups())), loop);
}

bool Worker::is_deadlocked(const BackEdge& back) {
    test_patience(back.loop);
    check::Probe* const probe = m_observer.probe();
    if (probe == nullptr) return false;
    ResidentGroups* const resident_groups = m_launch.resident_groups;
    if (m_rendezvous.has_diverged() || m_rendezvous.is_abandoned() || m_rendezvous.is_anyone_waiting_for_a_while()) {
        probe->stop();
        return false;
    }
    if (!probe->is_on()) {
        if (probe->note_turn(back.target, static_cast<std::uint64_t>(turn_length / back.cost)) &&
            resident_groups != nullptr)
            m_probe_epoch = resident_groups->start_epoch();
        return false;
    }
    if (!probe->is_group_stuck(m_group.items(), [this](std::uint32_t item) { return m_rendezvous.state_of(item); }))
        return false;
    const bool involves_other_groups = probe->depends_on_other_groups() && resident_groups != nullptr;
    if (involves_other_groups && !resident_groups->stall(m_position, m_probe_epoch)) {
        m_probe_epoch = resident_groups->epoch();
        probe->start();
        return false;
    }
    report_deadlock(involves_other_groups);
    return true;
}

void Worker::report_deadlock(bool involves_other_groups) {
    const check::Probe& probe = *m_observer.probe();
    ir::SiteId first_loop = ir::none;
    for (std::uint32_t item = 0; item < m_group.items(); ++item) {
        const std::optional<ir::SiteId> loop = probe.loop_of(item);
        if (!loop) continue;
        m_rendezvous.abandon(item, *loop);
        first_loop = std::min(first_loop, *loop);
    }
    m_log.note({first_loop, findings::Kind::Deadlock}, 0, [&] {
        return findings::Deadlock{m_rendezvous.parties(0, m_group.items()), probe.waits(m_group.items()),
                                  involves_other_groups};
    });
}

void Worker::print(const ir::Instruction& instruction, std::uint32_t item, std::span<const ops::PrintedValue> values) {
    if (m_log.is_output_full()) return;
    m_log.print(item, ops::format_print(m_launch.kernel.prints[instruction.detail], values,
                                        [&](std::uint64_t address) { return m_memory.read_string(item, address); }));
}

void Worker::check_exit(const ir::Terminator& exit, std::uint32_t item) {
    if (exit.kind == ir::Terminator::Kind::Unreachable) report_fault(item, {ir::Rule::Reachable, exit.site});
}

} // namespace ki::engine
