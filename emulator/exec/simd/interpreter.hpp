// The state of one group on the SIMD engine.
//
// Lanes that branch apart are parked at the block that they go to, and the earliest block always runs next; with the
// block order of ir/program.hpp, they rejoin as early as they can. Two things break that order: a barrier that only
// some lanes reach, and a loop whose turn is over. Such lanes are suspended with a copy of their registers.
//
// A seed shuffles the items by dealing them into a few suspended paths, at the start and at each meeting of the group.
#pragma once

#include "exec/engine/branch_history.hpp"
#include "exec/engine/engine.hpp"
#include "exec/simd/trace/policy.hpp"

#include <deque>
#include <optional>

namespace ki::simd {

class Interpreter final : public engine::Worker {
public:
    Interpreter(const Plan& plan, const engine::Launch& launch, std::uint32_t capacity);

    // ---- For the handlers of instructions

    Register& operator[](ir::SlotId slot) { return m_registers[slot]; }
    Register& value(ir::ValueId id) { return m_registers[m_plan.slots.of_value[id]]; }
    ir::Type type_of(ir::ValueId id) const { return m_launch.kernel.value_types[id]; }
    engine::Observer& observer() { return m_observer; }
    const Kernels& kernels() const { return m_plan.kernels; }
    const Geometry& geometry() const { return m_geometry; }
    const Shaper& shaper() const { return m_shaper; }
    memory::AddressSpace& memory() { return m_memory; }
    const Mask& active() const { return m_active; }
    const Extent& extent() const { return m_extent; }
    LaneSet active_lanes() const { return {m_active.data(), m_extent.begin, m_extent.end}; }

    /// What a condition is in all active lanes, if they agree.
    std::optional<bool> common_truth(const Register& condition) const {
        if (condition.shape == Uniform) return condition.base != 0;
        const auto* truths = static_cast<const std::uint64_t*>(condition.lanes);
        std::array<std::uint64_t, 2> any{};
        for (std::uint32_t word = 0; word < m_geometry.words(); ++word) {
            any[0] |= m_active[word] & ~truths[word];
            any[1] |= m_active[word] & truths[word];
        }
        return any[0] != 0 && any[1] != 0 ? std::nullopt : std::optional(any[1] != 0);
    }

    /// Room for one value per lane, valid within one step.
    struct alignas(64) Scratch {
        std::array<std::uint64_t, ir::max_group_size> values;
        std::array<std::uint64_t, ir::max_group_size> more_values;
        std::array<std::uint32_t, ir::max_group_size> offsets;
        std::array<std::uint32_t, ir::max_group_size> positions;
    };
    Scratch& scratch() { return m_scratch; }

    // ---- The steps that need more than that

    const Step* query(const Step* step);
    const Step* print(const Step* step);
    const Step* barrier(const Step* step);
    const Step* bound(const Step* step);
    const Step* jump(const Step* step);
    const Step* jump_back(const Step* step);
    const Step* branch(const Step* step);
    const Step* branch_with_history(const Step* step);
    const Step* exit(const Step* step);

    // ---- For traces

    /// Registers after those of the plan, which hold fixed values.
    static constexpr std::uint32_t max_stand_ins = 768;
    void make_room_for_stand_ins();

    const Plan& plan() const { return m_plan; }
    const engine::Launch& launch() const { return m_launch; }
    TracePolicy& trace_policy() { return m_trace_policy; }
    bool can_meet_at_once(const ir::Instruction& instruction, const ir::Barrier& barrier);
    bool would_end_turn(const ControlPlan& control) const { return m_turn <= control.back.cost; }
    bool has_ended_turn() const { return m_has_ended_turn; }

    void select(const Selection& selection) {
        m_active = selection.lanes;
        m_extent = selection.extent;
    }
    Flow flow() const { return {{m_active, m_extent}, m_turn, m_parked, m_exits, m_splits}; }
    void resume(const Flow& flow);
    /// Returns `end`, or null if the group is done first.
    const Step* run_until(const Step* step, const Step* end);
    bool is_anyone_parked_at(const Step* step) const { return std::ranges::count(m_parked, step, &Path::step) != 0; }
    void forget_parked() { m_parked.clear(); }

private:
    void run_group() override;

    void activate(const Mask& lanes);
    void activate_everyone();
    void pass_arguments(const EdgePlan& edge);
    const Step* follow(const EdgePlan& edge);
    void park(const EdgePlan& edge, const Mask& lanes);
    const Step* split(const ControlPlan& control, const std::uint64_t* truths);
    const Step* next_path();

    Register& operand(const ir::Instruction& instruction, std::size_t index) {
        return value(instruction.operands[index]);
    }
    std::uint64_t lane_of(ir::ValueId id, std::uint32_t lane);
    bool have_same_keys(const ir::Instruction& instruction, std::size_t keys, std::uint32_t a, std::uint32_t b);
    std::size_t varying_keys(const ir::Instruction& instruction, const ir::Barrier& barrier);
    std::uint32_t scope_bits(const ir::Barrier& barrier) const;
    template <class Visit>
    bool for_each_mask(const ir::Instruction& instruction, const ir::Barrier& barrier, const Visit& visit);
    void meet_by_masks(const Step* step, const ir::Barrier& barrier);
    void note_fence(const ir::Instruction& instruction, const ir::Barrier& barrier);
    void offer(const ir::Instruction& instruction, const ir::Barrier& barrier);
    void take_results(void* lanes, bool is_wide, const Mask& mask);
    void on_meeting(const ir::Barrier& barrier) {
        m_splits.clear();
        m_observer.note_group_meeting(barrier);
    }
    void release();
    const Step* wait(const Step* step);
    const Step* end_turn(const ControlPlan& control);
    bool keeps_lock_step();
    void suspend();
    void deal(const Step* step, const Mask& lanes);
    void restore(const Mask& lanes);
    void report_exits();
    const Step* next_suspended();
    std::optional<sync::Decision> find_parting(std::uint32_t a, std::uint32_t b) const;

    const Plan& m_plan;
    std::uint32_t m_capacity;
    Geometry m_geometry;
    Shaper m_shaper;
    RegisterFile m_file;
    Register* m_registers;
    Mask m_active{};
    Extent m_extent;
    TracePolicy m_trace_policy;
    std::int32_t m_turn = 0;
    bool m_has_ended_turn = false; ///< In this group.
    unsigned m_turns_since_divergence = 0;
    unsigned m_turns_kept = 0; ///< By keeps_lock_step(), in this group.

    std::vector<Path> m_parked; ///< The earliest is last.
    std::vector<Exit> m_exits; ///< Not yet told to the rendezvous, which mostly never needs to know.
    Split m_split{};
    std::vector<Split> m_splits; ///< Since the group last met.

    bool m_is_shuffled = false; ///< This group.
    engine::Random m_random;
    std::vector<engine::BranchHistory> m_branch_histories; ///< These replace the splits in a shuffled group.
    ir::BlockId m_meeting_block = 0;

    std::optional<RegisterFile> m_saved_registers;
    std::deque<Path> m_yielded;
    std::vector<Path> m_waiting;

    Scratch m_scratch;
};

} // namespace ki::simd
