#include "exec/simd/trace/builder.hpp"

namespace ki::simd {
namespace {

/// A trace has to stay in the second-level cache, beside the data.
constexpr std::size_t max_bytes = std::size_t{384} << 10U;
/// What one instruction may need.
constexpr std::uint32_t spare_stand_ins = 64;

} // namespace

TraceBuilder::TraceBuilder(Interpreter& interpreter, Trace& trace)
    : m_interpreter(interpreter), m_trace(trace), m_slots(interpreter.plan().slots.classes.size()) {
    for (std::size_t slot = 0; slot < interpreter.launch().presets.size(); ++slot) m_slots[slot].known = Known::Fixed;
    m_selected = active();
}

bool TraceBuilder::is_full() const {
    return m_bytes + (m_trace.steps.size() * sizeof(Step)) > max_bytes ||
           m_stand_ins + spare_stand_ins > Interpreter::max_stand_ins;
}

void* TraceBuilder::allocate(std::size_t bytes, std::size_t alignment) {
    charge(bytes);
    return m_trace.storage.allocate(bytes, alignment);
}

void TraceBuilder::emit_for_active(const Step& step) {
    if (m_selected == nullptr || !m_interpreter.geometry().are_same(m_selected->lanes, m_interpreter.active())) {
        m_selected = active();
        emit({.run = play::select, .selection = m_selected});
    }
    emit(step);
}

Step* TraceBuilder::last_vector_op_into(ir::SlotId slot) {
    if (m_trace.steps.empty() || known(slot) != Known::Lanes) return nullptr;
    Step& last = m_trace.steps.back();
    return (last.run == play::vector_op || last.run == play::vector_op_tile) && last.result == slot ? &last : nullptr;
}

void TraceBuilder::merge_last_vector_ops(bool (*absorb)(VectorOp&, const VectorOp&)) {
    std::vector<Step>& steps = m_trace.steps;
    if (steps.size() < 2) return;
    const Step& before = steps.end()[-2];
    const Step& last = steps.back();
    if (before.run == play::vector_op_tile && last.run == play::vector_op_tile && before.result == last.result &&
        last.vector_op->sources[2] == &m_interpreter[last.result].lanes && absorb(*before.vector_op, *last.vector_op))
        steps.pop_back();
}

void TraceBuilder::aim_last(const ir::Instruction& pure) {
    std::vector<Step>& steps = m_trace.steps;
    if (steps.empty() || steps.back().run != pure_handler(pure.op, pure.type) ||
        steps.back().result != m_interpreter.plan().slots.of_value[pure.results[0]])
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

const Selection* TraceBuilder::selection_of(const Mask& lanes) {
    if (m_latest == nullptr || !m_interpreter.geometry().are_same(m_latest->lanes, lanes)) {
        Selection selection{lanes, {}};
        m_interpreter.geometry().measure(lanes, selection.extent);
        m_latest = keep(selection);
    }
    return m_latest;
}

void TraceBuilder::define(ir::SlotId slot, Known known) {
    if (slot != ir::none) m_slots[slot] = {.known = known, .is_filled = known != Known::Fixed};
}

void TraceBuilder::define_fixed_as(ir::SlotId slot, ir::SlotId other) {
    m_slots[slot] = m_slots[other];
    m_slots[slot].is_filled = false;
}

void TraceBuilder::define_loaded(ir::SlotId slot, const Route* route, bool may_wait) {
    m_slots[slot] = {.known = Known::Unloaded, .is_filled = false, .route = route};
    if (!may_wait) fill(slot);
}

Register& TraceBuilder::frozen(ir::SlotId slot) {
    Register*& copy = m_slots[slot].frozen;
    if (copy != nullptr) return *copy;
    const Register& value = m_interpreter[slot];
    const ir::SlotClass kind = m_interpreter.plan().slots.classes[slot];
    copy = keep(Register{});
    if (value.shape != Uniform) {
        // An affine value is seldom spread over its storage, which then costs no room in the cache.
        const std::size_t bytes = storage_size(kind, m_interpreter.geometry().padded_lanes());
        copy->storage = value.shape == Affine ? m_trace.storage.allocate(bytes, 64) : allocate(bytes);
    }
    m_interpreter.shaper().copy(*copy, value, kind, m_interpreter.geometry().whole());
    return *copy;
}

ir::SlotId TraceBuilder::new_stand_in(const Register& value) {
    const auto slot = static_cast<ir::SlotId>(m_slots.size() + m_stand_ins++);
    m_interpreter[slot] = value;
    return slot;
}

ir::SlotId TraceBuilder::readable(ir::SlotId slot) {
    if (known(slot) == Known::Unloaded) fill(slot);
    if (!is_fixed(slot) || slot < m_interpreter.launch().presets.size()) return slot;
    ir::SlotId& stand_in = m_slots[slot].stand_in;
    if (stand_in != ir::none) return stand_in;
    if (m_interpreter[slot].shape != Uniform) return stand_in = new_stand_in(frozen(slot));
    const auto [entry, is_new] = m_uniform_stand_ins.try_emplace(m_interpreter[slot].base);
    if (is_new) entry->second = new_stand_in(frozen(slot));
    return stand_in = entry->second;
}

void TraceBuilder::fill(ir::SlotId slot) {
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

void TraceBuilder::load_all() {
    for (ir::SlotId slot = 0; slot < m_slots.size(); ++slot)
        if (known(slot) == Known::Unloaded) fill(slot);
}

Checkpoint& TraceBuilder::checkpoint(const Step* step) {
    Checkpoint& point = m_trace.checkpoints.emplace_back(Checkpoint{.step = step, .flow = m_interpreter.flow()});
    for (ir::SlotId slot = 0; slot < m_slots.size(); ++slot)
        if (is_fixed(slot) && !m_slots[slot].is_filled) point.values.emplace_back(slot, &frozen(slot));
    charge(sizeof point + m_slots.size() + std::span(point.values).size_bytes() +
           std::span(point.flow.parked).size_bytes() + std::span(point.flow.exits).size_bytes() +
           std::span(point.flow.splits).size_bytes());
    return point;
}

void TraceBuilder::note_restored() {
    for (Slot& slot : m_slots) slot.is_filled |= slot.known == Known::Fixed;
    m_selected = nullptr;
}

} // namespace ki::simd
