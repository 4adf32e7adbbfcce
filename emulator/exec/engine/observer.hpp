// Shows the instructions that concern the checkers to them, in the same way for every engine.
#pragma once

#include "exec/check/batch.hpp"
#include "exec/check/deadlock/lock_step.hpp"
#include "exec/check/deadlock/probe.hpp"
#include "exec/engine/launch.hpp"
#include "exec/sync/rendezvous.hpp"

#include <memory>
#include <set>

namespace ki::check {
class RaceDetector;
class Definedness;
class Profiler;
class WeakMemory;
} // namespace ki::check

namespace ki::engine {

/// An instruction's operands and results, in the items that execute it together.
class Execution {
public:
    virtual std::span<const std::uint32_t> items() = 0;
    virtual check::Column operand(std::size_t index) = 0;
    /// To be filled. A result that is unused has room too.
    virtual check::Column result(std::size_t index) = 0;
    virtual void clear_result(std::size_t index) = 0;
    /// Of an access: may give all items at once, if none is at fault.
    virtual std::optional<check::Batch> locate(ir::Op /*op*/) { return std::nullopt; }

protected:
    ~Execution() = default;
};

class Observer final : public sync::MeetingListener {
public:
    Observer(const Launch& launch, std::uint32_t capacity, memory::AddressSpace& memory, findings::Log& log);
    Observer(const Observer&) = delete;
    Observer& operator=(const Observer&) = delete;
    ~Observer() override;

    /// Each checker is null if its check is off.
    check::RaceDetector* races() const { return m_races.get(); }
    const check::Definedness* definedness() const { return m_definedness.get(); }
    check::Probe* probe() const { return m_probe.get(); }
    check::LockStep* lock_step() const { return m_lock_step.get(); }
    bool is_probing() const { return m_probe && m_probe->is_on(); }

    void begin_group(std::uint64_t position, std::uint32_t items, std::uint32_t running);
    /// `is_finished` says that every item has come to the end.
    void end_group(bool is_finished);
    /// Logs the races so far, which otherwise wait for the end of the group.
    void flush_races();
    void note_meeting(const ir::Barrier& barrier, std::uint32_t flags, std::uint32_t item) override;
    void note_arrival(std::uint32_t channel, std::span<const std::uint32_t> items) override;
    void note_departure(std::uint32_t channel, std::span<const std::uint32_t> items) override;
    /// Called after note_meeting() if the whole group has met.
    void note_group_meeting(const ir::Barrier& barrier) {
        m_log.flush_prints();
        if (m_lock_step) m_lock_step->reset();
        if (m_log.keeps_history()) note_meeting_in_history(barrier);
    }

    /// Whether an access that ir::Access::is_observed has to be shown to observe() in this launch.
    bool wants(std::uint32_t access) const {
        return m_wanted[access] >= (is_probing() ? Want::WhileProbing : Want::Always);
    }
    /// Called before such an access. Returns whether it has been made here, which atomics are.
    bool observe(const ir::Instruction& instruction, Execution& execution);
    void execute(const ir::Instruction& instruction, Execution& execution);

private:
    struct PendingCopy {
        std::uint64_t event = 0;
        ir::SiteId site = ir::none;
        auto operator<=>(const PendingCopy&) const = default;
    };
    enum class Want : std::uint8_t { Never, WhileProbing, Always };

    /// Leaves out the items at fault, and zeroes their results unless the engine is still to make the access.
    template <class Visit>
    void for_each_batch(const ir::Instruction& instruction, ir::Op op, Execution& execution, Visit visit);
    void note_meeting_in_history(const ir::Barrier& barrier);
    bool is_watched(const ir::Instruction& instruction, const check::Batch& batch) const;
    void note_poll(const ir::Instruction& instruction, const check::Batch& batch);
    void note_polled_atomic(const ir::Instruction& instruction, const check::Batch& batch, std::uint32_t item,
                            std::uint64_t old, bool has_changed);
    void observe_load(const ir::Instruction& instruction, const check::Batch& batch);
    void observe_store(const ir::Instruction& instruction, const check::Batch& batch, Execution& execution);
    template <class T>
    void make_atomics(const ir::Instruction& instruction, const check::Batch& batch, Execution& execution);
    void access_shadow(const ir::Instruction& instruction, Execution& execution);
    void require_defined(const ir::Instruction& instruction, Execution& execution);
    void fence(const ir::Instruction& instruction, Execution& execution);
    void save_for_undo(const check::Batch& batch, std::uint32_t size) const;

    const Launch& m_launch;
    memory::AddressSpace& m_memory;
    findings::Log& m_log;
    std::vector<Want> m_wanted;
    std::set<PendingCopy> m_pending_copies;
    std::uint64_t m_copies = 0; ///< That the group has issued.
    std::unique_ptr<check::RaceDetector> m_races;
    std::unique_ptr<check::Definedness> m_definedness;
    std::unique_ptr<check::Probe> m_probe;
    std::unique_ptr<check::LockStep> m_lock_step;
    std::unique_ptr<check::WeakMemory> m_weak_local_memory;
    Random m_random; ///< Picks the values of weak loads.
    std::unique_ptr<check::Profiler> m_profiler;
};

} // namespace ki::engine
