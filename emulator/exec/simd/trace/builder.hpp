// A trace in the making, and what it knows of each register at its present end.
#pragma once

#include "exec/simd/interpreter.hpp"
#include "exec/simd/trace/trace.hpp"

#include <unordered_map>

namespace ki::simd {

/// What a register will hold whenever the trace is played.
enum class Known : std::uint8_t {
    Nothing,
    Scalar, ///< A live value that is uniform.
    Lanes, ///< A live value that is varying.
    Fixed, ///< What it holds now, though the trace need not have put it there.
    Unloaded, ///< What a route leads to. It is loaded only if its users cannot read it from there.
};

class TraceBuilder {
public:
    TraceBuilder(Interpreter& interpreter, Trace& trace);

    bool is_full() const;
    /// Counts memory, or as much work, towards being full.
    void charge(std::size_t bytes) { m_bytes += bytes; }

    template <class T> T* keep(const T& value) {
        static_assert(std::is_trivially_destructible_v<T>);
        return new (allocate(sizeof value, alignof(T))) T(value);
    }
    void* allocate(std::size_t bytes, std::size_t alignment = 64);

    void emit(const Step& step) { m_trace.steps.push_back(step); }
    /// Emits a step that takes the active lanes from the interpreter.
    void emit_for_active(const Step& step);
    /// The last step, if it is a vector operation whose result a slot still holds.
    Step* last_vector_op_into(ir::SlotId slot);

    /// Drops the last step if it and the one before are vector operations of tiles into one slot, and `absorb(before,
    /// last)`.
    void merge_last_vector_ops(bool (*absorb)(VectorOp&, const VectorOp&));
    /// Called before the store of the last step's result, which comes from `pure`. See play::aim().
    void aim_last(const ir::Instruction& pure);

    const Selection* selection_of(const Mask& lanes);
    const Selection* active() { return selection_of(m_interpreter.active()); }

    Known known(ir::SlotId slot) const { return m_slots[slot].known; }
    bool is_fixed(ir::SlotId slot) const { return known(slot) == Known::Fixed; }
    const Route& route(ir::SlotId slot) const { return *m_slots[slot].route; }
    /// Does nothing for no slot.
    void define(ir::SlotId slot, Known known);
    void define_fixed_as(ir::SlotId slot, ir::SlotId other);
    void define_loaded(ir::SlotId slot, const Route* route, bool may_wait);

    /// A lasting copy of a fixed register.
    Register& frozen(ir::SlotId slot);
    /// A slot that a step can read in place of this one.
    ir::SlotId readable(ir::SlotId slot);
    /// Makes the slot itself hold its value.
    void fill(ir::SlotId slot);
    void load_all();

    /// Saves the state from which the interpreter can go on at `step`, which has not run yet.
    Checkpoint& checkpoint(const Step* step);
    /// Notes that the last checkpoint is restored whenever the trace is played.
    void note_restored();

private:
    struct Slot {
        Known known = Known::Nothing;
        bool is_filled = true;
        Register* frozen = nullptr;
        ir::SlotId stand_in = ir::none;
        const Route* route = nullptr;
    };

    ir::SlotId new_stand_in(const Register& value);

    Interpreter& m_interpreter;
    Trace& m_trace;
    std::vector<Slot> m_slots;
    std::size_t m_bytes = 0;
    std::uint32_t m_stand_ins = 0;
    std::unordered_map<std::uint64_t, ir::SlotId> m_uniform_stand_ins;
    const Selection* m_latest = nullptr;
    const Selection* m_selected = nullptr; ///< What the interpreter will have.
};

} // namespace ki::simd
