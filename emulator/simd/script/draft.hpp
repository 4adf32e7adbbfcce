// A script in the making, and what it knows of each register at its present end.
#pragma once

#include "simd/machine.hpp"
#include "simd/script/script.hpp"

#include <unordered_map>

namespace ki::simd {

/// What a register will hold whenever the script is played.
enum class Known : std::uint8_t {
    Nothing,
    Scalar, ///< A live value that is uniform.
    Lanes, ///< A live value that is varying.
    Fixed, ///< What it holds now, though the script need not have put it there.
    Unloaded, ///< What a route leads to. It is loaded only if its users cannot read it from there.
};

class Draft {
public:
    Draft(Machine& machine, Script& script);

    bool is_full() const;
    /// Counts memory, or as much work, towards being full.
    void charge(std::size_t bytes) { m_bytes += bytes; }

    template <class T> T* keep(const T& value) {
        static_assert(std::is_trivially_destructible_v<T>);
        return new (allocate(sizeof value, alignof(T))) T(value);
    }
    void* allocate(std::size_t bytes, std::size_t alignment = 64);

    void emit(const Step& step) { m_script.steps.push_back(step); }
    /// For a step that takes the active lanes from the machine.
    void emit_for_active(const Step& step);
    /// The last step, if it is a sweep whose result a slot still holds.
    Step* last_sweep_into(ir::SlotId slot);

    /// Drops the last step if it and the one before are sweeps of tiles into one slot, and `absorb(before, last)`.
    void merge_last_sweeps(bool (*absorb)(Sweep&, const Sweep&));
    /// For before the store of the last step's result, which comes from `pure`. See play::aim().
    void aim_last(const ir::Instruction& pure);

    const Selection* selection_of(const Mask& lanes);
    const Selection* active() { return selection_of(m_machine.active()); }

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

    /// For before the machine runs `step`.
    Checkpoint& checkpoint(const Step* step);
    /// For after a checkpoint that is always restored.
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

    Machine& m_machine;
    Script& m_script;
    std::vector<Slot> m_slots;
    std::size_t m_bytes = 0;
    std::uint32_t m_stand_ins = 0;
    std::unordered_map<std::uint64_t, ir::SlotId> m_uniform_stand_ins;
    const Selection* m_latest = nullptr;
    const Selection* m_selected = nullptr; ///< What the machine will have.
};

} // namespace ki::simd
