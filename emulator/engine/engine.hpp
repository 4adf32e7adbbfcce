// What the runtime asks of an engine, and what all engines have in common.
#pragma once

#include "ir/range.hpp"
#include "memory/address_space.hpp"
#include "ops/print.hpp"
#include "ops/query.hpp"
#include "sync/rendezvous.hpp"

#include <atomic>
#include <memory>
#include <vector>

namespace ki::engine {

struct Launch {
    const ir::Kernel& kernel;
    ir::Range range;
    std::vector<std::uint64_t> presets;
    std::vector<memory::Binding> bindings; ///< One per object.
    const std::atomic<bool>& stop;
};

/// Runs groups one after another, on one thread, and allocates nothing per group.
class Worker {
public:
    Worker(const Worker&) = delete;
    Worker& operator=(const Worker&) = delete;
    virtual ~Worker() = default;

    /// Runs the groups with the linear ids from `first` up to `end`, unless the launch is stopped. Returns how many.
    std::uint64_t run(std::uint64_t first, std::uint64_t end);
    report::Log take_log() { return std::move(m_log); }

protected:
    Worker(const Launch& launch, std::uint32_t capacity, memory::PrivateLayout layout, std::size_t max_keys);

    virtual void run_group() = 0;

    /// For items whose turn is over: whether they should give up, since the launch was stopped or since the group has
    /// long diverged and they may be waiting for items that will never come.
    bool should_abandon(unsigned turns_since_divergence) const;
    void print(const ir::Instruction& instruction, std::uint32_t item, std::span<const ops::PrintedValue> values);
    /// Reports an exit that should not have been reached.
    void check_exit(const ir::Terminator& exit, std::uint32_t item);
    void report_index(std::uint32_t item, const report::BadIndex& index);
    ops::Answer answer(ir::Query query, unsigned dimension) const {
        return ops::answer(query, dimension, m_launch.range, m_group, m_padding.size());
    }
    /// The whole answer for one item.
    std::uint64_t answer(ir::Query query, unsigned dimension, std::uint32_t item) const;

    const Launch& m_launch;
    report::Log m_log;
    memory::AddressSpace m_memory;
    sync::Rendezvous m_rendezvous;
    ir::Group m_group;
    std::vector<std::uint32_t> m_padding; ///< The items of the group that never run, ascending.

private:
    void find_padding(std::uint64_t linear);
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
