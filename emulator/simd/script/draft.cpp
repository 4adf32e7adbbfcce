#include "simd/script/draft.hpp"

namespace ki::simd {
namespace {

/// A script has to stay in the second-level cache, beside the data.
constexpr std::size_t max_bytes = std::size_t{384} << 10U;
/// What one instruction may need.
constexpr std::uint32_t spare_stand_ins = 64;

} // namespace

Draft::Draft(Machine& machine, Script& script)
    : m_machine(machine), m_script(script), m_slots(machine.plan().slots.classes.size()) {
    for (std::size_t slot = 0; slot < machine.launch().presets.size(); ++slot) m_slots[slot].known = Known::Fixed;
    m_selected = active();
}

bool Draft::is_full() const {
    return m_bytes + (m_script.steps.size() * sizeof(Step)) > max_bytes ||
           m_stand_ins + spare_stand_ins > Machine::max_stand_ins;
}

void* Draft::allocate(std::size_t bytes, std::size_t alignment) {
    charge(bytes);
    return m_script.storage.allocate(bytes, alignment);
}

void Draft::emit_for_active(const Step& step) {
    if (m_selected == nullptr || !m_machine.geometry().are_same(m_selected->lanes, m_machine.active())) {
        m_selected = active();
        emit({.run = play::select, .selection = m_selected});
    }
    emit(step);
}

Step* Draft::last_sweep_into(ir::SlotId slot) {
    if (m_script.steps.empty() || known(slot) != Known::Lanes) return nullptr;
    Step& last = m_script.steps.back();
    return (last.run == play::sweep || last.run == play::sweep_tile) && last.result == slot ? &last : nullptr;
}

void Draft::merge_last_sweeps(bool (*absorb)(Sweep&, const Sweep&)) {
    std::vector<Step>& steps = m_script.steps;
    if (steps.size() < 2) return;
    const Step& before = steps.end()[-2];
    const Step& last = steps.back();
    if (before.run == play::sweep_tile && last.run == play::sweep_tile && before.result == last.result &&
        last.sweep->sources[2] == &m_machine[last.result].lanes && absorb(*before.sweep, *last.sweep))
        steps.pop_back();
}

void Draft::aim_last(const ir::Instruction& pure) {
    std::vector<Step>& steps = m_script.steps;
    if (steps.empty() || steps.back().run != pure_handler(pure.op, pure.type) ||
        steps.back().result != m_machine.plan().slots.of_value[pure.results[0]])
        return;
    // An operand of another width would lie elsewhere than the lanes that are written.
    Step aim{.run = play::aim};
    for (std::size_t i = 0; i < aim.operands.size(); ++i) {
        const std::size_t operand = std::min(i, pure.operands.size() - 1);
        if (ir::operand_type(pure.op, pure.type, operand) != ir::result_type(pure.op, pure.type)) return;
        aim.operands.at(i) = steps.back().operands.at(operand);
    }
    steps.insert(steps.end() - 1, aim);
}

const Selection* Draft::selection_of(const Mask& lanes) {
    if (m_latest == nullptr || !m_machine.geometry().are_same(m_latest->lanes, lanes)) {
        Selection selection{lanes, {}};
        m_machine.geometry().measure(lanes, selection.extent);
        m_latest = keep(selection);
    }
    return m_latest;
}

void Draft::define(ir::SlotId slot, Known known) {
    if (slot != ir::none) m_slots[slot] = {.known = known, .is_filled = known != Known::Fixed};
}

void Draft::define_fixed_as(ir::SlotId slot, ir::SlotId other) {
    m_slots[slot] = m_slots[other];
    m_slots[slot].is_filled = false;
}

void Draft::define_loaded(ir::SlotId slot, const Route* route, bool may_wait) {
    m_slots[slot] = {.known = Known::Unloaded, .is_filled = false, .route = route};
    if (!may_wait) fill(slot);
}

Register& Draft::frozen(ir::SlotId slot) {
    Register*& copy = m_slots[slot].frozen;
    if (copy != nullptr) return *copy;
    const Register& value = m_machine[slot];
    const ir::SlotClass kind = m_machine.plan().slots.classes[slot];
    copy = keep(Register{});
    if (value.shape != Uniform) {
        // An affine value is seldom spread over its storage, which then costs no room in the cache.
        const std::size_t bytes = storage_size(kind, m_machine.geometry().padded_lanes());
        copy->storage = value.shape == Affine ? m_script.storage.allocate(bytes, 64) : allocate(bytes);
    }
    m_machine.shaper().copy(*copy, value, kind, m_machine.geometry().whole());
    return *copy;
}

ir::SlotId Draft::new_stand_in(const Register& value) {
    const auto slot = static_cast<ir::SlotId>(m_slots.size() + m_stand_ins++);
    m_machine[slot] = value;
    return slot;
}

ir::SlotId Draft::readable(ir::SlotId slot) {
    if (known(slot) == Known::Unloaded) fill(slot);
    if (!is_fixed(slot) || slot < m_machine.launch().presets.size()) return slot;
    ir::SlotId& stand_in = m_slots[slot].stand_in;
    if (stand_in != ir::none) return stand_in;
    if (m_machine[slot].shape != Uniform) return stand_in = new_stand_in(frozen(slot));
    const auto [entry, is_new] = m_uniform_stand_ins.try_emplace(m_machine[slot].base);
    if (is_new) entry->second = new_stand_in(frozen(slot));
    return stand_in = entry->second;
}

void Draft::fill(ir::SlotId slot) {
    Slot& state = m_slots[slot];
    if (state.is_filled) return;
    if (state.known == Known::Unloaded) {
        emit({.run = play::load(*state.route), .result = slot, .route = state.route});
        if (state.route->kind == Route::Kind::InPlace) state.is_filled = true;
        else define(slot, state.route->kind == Route::Kind::Scalar ? Known::Scalar : Known::Lanes);
        return;
    }
    emit({.run = play::fill, .result = slot, .value = &frozen(slot)});
    state.is_filled = true;
}

void Draft::load_all() {
    for (ir::SlotId slot = 0; slot < m_slots.size(); ++slot)
        if (known(slot) == Known::Unloaded) fill(slot);
}

Checkpoint& Draft::checkpoint(const Step* step) {
    Checkpoint& point = m_script.checkpoints.emplace_back(Checkpoint{.step = step, .flow = m_machine.flow()});
    for (ir::SlotId slot = 0; slot < m_slots.size(); ++slot)
        if (is_fixed(slot) && !m_slots[slot].is_filled) point.values.emplace_back(slot, &frozen(slot));
    charge(sizeof point + m_slots.size() + std::span(point.values).size_bytes() +
           std::span(point.flow.parked).size_bytes() + std::span(point.flow.exits).size_bytes() +
           std::span(point.flow.splits).size_bytes());
    return point;
}

void Draft::note_restored() {
    for (Slot& slot : m_slots) slot.is_filled |= slot.known == Known::Fixed;
    m_selected = nullptr;
}

} // namespace ki::simd
