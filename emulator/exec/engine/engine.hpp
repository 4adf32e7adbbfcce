// What the runtime asks of an engine, and what all engines have in common.
#pragma once

#include "exec/engine/observer.hpp"
#include "exec/engine/turns.hpp"
#include "exec/ops/print.hpp"
#include "exec/ops/query.hpp"
#include "exec/sync/rendezvous.hpp"
#include "support/clock.hpp"

#include <atomic>
#include <memory>
#include <vector>

namespace ki::engine {

/// Runs groups one after another, on one thread, and allocates nothing per group.
class Worker {
public:
    Worker(const Worker&) = delete;
    Worker& operator=(const Worker&) = delete;
    virtual ~Worker() = default;

    /// Runs the groups from `first` up to `end` in the schedule, unless the launch is stopped. Returns how many.
    std::uint64_t run(std::uint64_t first, std::uint64_t end);
    findings::Log& log() { return m_log; }
    findings::Log take_log() { return std::move(m_log); }

protected:
    Worker(const Launch& launch, std::uint32_t capacity, memory::PrivateLayout layout, std::size_t max_keys);

    virtual void run_group() = 0;

    /// Whether items whose turn is over should give up, since the launch was stopped, since the loop has run off its
    /// buffer, or since the group has long diverged and they may be waiting for items that will never come.
    bool should_abandon(unsigned turns_since_divergence) const;

    /// While the observer is probing, each jump back ends a turn, and is told here. `value` gives the item's values.
    template <class Value> void note_lap(std::uint32_t item, const BackEdge& back, Value value) {
        std::uint64_t state = 0;
        if (const std::vector<ir::ValueId>* parameters = m_launch.waits->state_of(back.target))
            for (const ir::ValueId parameter : *parameters) state = mix_bits(state + value(parameter));
        m_observer.probe()->note_lap(item, back.target, back.loop, state);
    }
    /// Called after items have had a turn in a loop, and all that have met are released. A deadlock is reported, and
    /// ends the group.
    bool is_deadlocked(const BackEdge& back);

    void print(const ir::Instruction& instruction, std::uint32_t item, std::span<const ops::PrintedValue> values);
    /// Reports an exit that should not have been reached.
    void check_exit(const ir::Terminator& exit, std::uint32_t item);
    void report_fault(std::uint32_t item, const findings::ItemFault& fault) { m_log.note(item, fault); }
    ops::Answer answer(ir::Query query, unsigned dimension) const {
        return ops::answer(query, dimension, m_launch.range, m_group, m_padding.size());
    }
    /// The whole answer for one item.
    std::uint64_t answer(ir::Query query, unsigned dimension, std::uint32_t item) const;

    const Launch& m_launch;
    findings::Log m_log;
    memory::AddressSpace m_memory;
    Observer m_observer;
    sync::Rendezvous m_rendezvous;
    std::uint64_t m_position = 0; ///< Of the group in the schedule.
    ir::Group m_group;
    std::vector<std::uint32_t> m_padding; ///< The items of the group that never run, ascending.

private:
    bool is_runaway() const;
    void test_patience(ir::SiteId loop);
    void find_padding(std::uint64_t linear);
    void report_deadlock(bool involves_other_groups);

    std::optional<support::Clock::time_point> m_first_turn; ///< When the first turn of the group ended.
    bool m_has_lost_patience = false;
    std::uint64_t m_probe_epoch = 0;
};

std::size_t max_keys(const ir::Kernel& kernel);

/// A kernel, translated once for all its launches.
class Engine {
public:
    Engine() = default;
    Engine(const Engine&) = delete;
    Engine& operator=(const Engine&) = delete;
    virtual ~Engine() = default;

    virtual std::unique_ptr<Worker> make_worker(const Launch& launch) const = 0;
    /// The most workers that can exist at once.
    virtual unsigned max_workers(const Launch& /*launch*/) const { return ir::none; }
};

} // namespace ki::engine
