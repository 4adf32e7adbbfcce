// Runs the items of a group as fibers that take turns, whatever they execute.
#pragma once

#include "exec/engine/engine.hpp"
#include "exec/fiber/fiber.hpp"

namespace ki::fiber {

class Scheduler : public engine::Worker {
protected:
    /// A derived class calls dismiss() in its destructor, while the items' state still exists.
    Scheduler(const engine::Launch& launch, std::size_t max_keys);

    /// The life of an item, on its fiber.
    virtual void run_item(std::uint32_t item) = 0;
    /// The group starts, or all its items have met.
    virtual void on_meeting(bool /*is_start*/) {}
    virtual std::optional<sync::Decision> find_parting(std::uint32_t /*a*/, std::uint32_t /*b*/) const {
        return std::nullopt;
    }

    /// These suspend an item, and return whether it goes on. If not, it has to return from run_item().
    bool wait(std::uint32_t item, const ir::Barrier& barrier, std::span<const std::uint32_t> keys) {
        m_rendezvous.wait(item, barrier, keys);
        return suspend(item);
    }
    bool end_turn(std::uint32_t item, const engine::BackEdge& back);

    /// Makes all suspended items return.
    void dismiss();
    bool is_on_stack_of(std::uint32_t item, const void* address) const {
        return m_items[item].fiber->has_on_stack(address);
    }
    bool is_dismissed() const { return m_is_dismissed; }
    std::uint32_t capacity() const { return static_cast<std::uint32_t>(m_items.size()); }

private:
    struct Seat {
        /// Only between the item's start and its end, so items that never wait share one.
        std::unique_ptr<Fiber> fiber;
        bool is_runnable = false;
    };

    void run_group() final;
    /// Runs the item whose turn it is, and those that it hands over to.
    void run_turn();
    bool suspend(std::uint32_t item) {
        Fiber& own = *m_items[item].fiber;
        Seat* const next = m_turn + 1 < m_order.size() ? &m_items[m_order[m_turn + 1]] : nullptr;
        if (next != nullptr && next->is_runnable && next->fiber && !m_is_dismissed) {
            ++m_turn;
            next->is_runnable = false;
            own.hand_over(*next->fiber);
        } else {
            own.suspend();
        }
        return !m_is_dismissed;
    }

    FiberPool m_fibers;
    std::vector<Seat> m_items;
    std::vector<std::uint32_t> m_order; ///< Of the items' turns.
    std::uint32_t m_turn = 0; ///< An index into that.
    const engine::BackEdge* m_yielded_at = nullptr; ///< In this round.
    unsigned m_turns_since_divergence = 0;
    bool m_is_dismissed = false;
};

/// For engines whose workers are schedulers.
class SchedulingEngine : public engine::Engine {
    unsigned max_workers(const engine::Launch& launch) const final {
        return max_fibers / static_cast<unsigned>(ir::volume(launch.range.group_size));
    }
};

} // namespace ki::fiber
