#include "exec/simd/trace/recorder.hpp"

#include "exec/simd/trace/guarded_stores.hpp"
#include "exec/simd/trace/routes.hpp"
#include "exec/simd/trace/vector_ops.hpp"

namespace ki::simd {
namespace {

using ir::Op;

/// A trace is played with no look at whether the launch has been stopped, and recording a long one would not pay.
constexpr std::size_t max_steps_followed = 1U << 15U;

} // namespace

Recorder::Recorder(Interpreter& interpreter, Trace& trace, const std::set<const Step*>& unsteady)
    : m_interpreter(interpreter), m_plan(interpreter.plan()), m_kernel(interpreter.launch().kernel),
      m_unsteady(unsteady), m_builder(interpreter, trace), m_phase(interpreter, trace) {}

const Step* Recorder::run() {
    const Step* step = m_plan.steps.data();
    bool goes_on = true;
    for (std::size_t followed = 0; goes_on && step != nullptr && followed < max_steps_followed; ++followed) {
        m_block = m_plan.block_of(step);
        for (const ir::Instruction& instruction : m_kernel.blocks[m_block].instructions) {
            goes_on = !m_builder.is_full() && write(*step, instruction);
            if (!goes_on) break;
            step = step->run(step, m_interpreter);
            ++followed;
        }
        goes_on = goes_on && !m_builder.is_full() && pass(step);
    }
    if (step == nullptr) {
        m_phase.close();
        m_builder.emit({.run = play::end});
    } else {
        m_builder.load_all();
        m_builder.emit({.run = play::leave, .checkpoint = &m_builder.checkpoint(step)});
    }
    return step;
}

// ---- Instructions

bool Recorder::write(const Step& step, const ir::Instruction& instruction) {
    const auto is_fixed_at = [&](bool truth) {
        const Register& value = m_interpreter[step.operands[0]];
        return m_builder.is_fixed(step.operands[0]) &&
               (truth ? m_interpreter.common_truth(value) == true : value.shape == Uniform && value.base == 0);
    };
    using enum ir::Effects::Execution;
    switch (ir::effects(instruction.op).execution) {
    case Barrier: return write_barrier(step, instruction);
    case Pure: write_pure(step, instruction); break;
    case Query: write_query(step, instruction); break;
    case Access: write_access(step); break;
    case ShadowAccess: write_as_it_is(step, instruction, step.access->access.terms.size()); break;
    case Bound:
        if (!is_fixed_at(true)) write_as_it_is(step, instruction, instruction.operands.size());
        break;
    case Print:
    case Observer:
        if (instruction.op != Op::Defined) write_as_it_is(step, instruction, 0);
        else if (!is_fixed_at(false)) write_as_it_is(step, instruction, instruction.operands.size());
        break;
    }
    return true;
}

/// The step finds its first `replaceable` operands by its own slots, and the others through the plan.
void Recorder::write_as_it_is(Step step, const ir::Instruction& instruction, std::size_t replaceable) {
    for (std::size_t i = 0; i < instruction.operands.size(); ++i) {
        if (i < replaceable) step.operands.at(i) = m_builder.readable(step.operands.at(i));
        else m_builder.fill(m_plan.slots.of_value[instruction.operands[i]]);
    }
    m_builder.emit_for_active(step);
    for (const ir::ValueId result : instruction.results)
        if (result != ir::none) m_builder.define(m_plan.slots.of_value[result], Known::Nothing);
}

void Recorder::write_pure(const Step& step, const ir::Instruction& instruction) {
    const std::span operands = std::span(step.operands).first(instruction.operands.size());
    if (std::ranges::all_of(operands, [&](ir::SlotId slot) { return m_builder.is_fixed(slot); })) {
        m_builder.define(step.result, Known::Fixed);
        return;
    }
    if (write_vector_op(step, instruction, m_interpreter, m_builder)) {
        m_builder.define(step.result, Known::Lanes);
        return;
    }
    bool is_scalar = true;
    for (const ir::SlotId slot : operands) {
        if (m_builder.known(slot) == Known::Unloaded) m_builder.fill(slot);
        is_scalar &=
            m_builder.is_fixed(slot) ? m_interpreter[slot].shape == Uniform : m_builder.known(slot) == Known::Scalar;
    }
    write_as_it_is(step, instruction, operands.size());
    if (is_scalar) m_builder.define(step.result, Known::Scalar);
}

void Recorder::write_query(const Step& step, const ir::Instruction& instruction) {
    const ir::Query query = ir::query_of(instruction.detail);
    const bool is_live = (query == ir::Query::GlobalId || query == ir::Query::GroupId) &&
                         m_interpreter.launch().range.groups().at(ir::dimension_of(instruction.detail)) > 1;
    if (is_live) m_builder.emit(step);
    if (!is_live) m_builder.define(step.result, Known::Fixed);
    else m_builder.define(step.result, query == ir::Query::GroupId ? Known::Scalar : Known::Nothing);
}

void Recorder::write_access(const Step& step) {
    const AccessPlan& plan = *step.access;
    const std::size_t terms = plan.access.terms.size();
    // No probe is on while a trace is played.
    Step written = step;
    if (!m_interpreter.observer().wants(plan.instruction->detail)) written.run = plan.unobserved;
    const bool is_fixed = std::ranges::all_of(std::span(step.operands).first(terms),
                                              [&](ir::SlotId slot) { return m_builder.is_fixed(slot); });
    if (is_fixed && plan.instruction->op != Op::Atomic) {
        const std::vector<const Route*> routes = find_routes(step, m_interpreter, m_builder);
        if (!routes.empty()) {
            const bool is_observed = written.run != plan.unobserved;
            written.run = observe_only;
            if (is_observed) write_as_it_is(written, *plan.instruction, terms);
            if (is_observed) m_phase.note_fixed(plan.access);
            write_routed(plan, routes, is_observed);
            return;
        }
    }
    if (written.run != plan.unobserved) {
        m_phase.note_live(plan.access);
    } else if (plan.follows_its_value && plan.access.component_size >= 4 &&
               plan.access.alignment >= plan.access.component_size && !m_builder.is_fixed(plan.values[0]) &&
               std::ranges::none_of(std::span(step.operands).first(terms),
                                    [&](ir::SlotId slot) { return m_builder.known(slot) == Known::Unloaded; })) {
        m_builder.aim_last(plan.instruction[-1]);
    }
    write_as_it_is(written, *plan.instruction, terms);
}

void Recorder::write_routed(const AccessPlan& plan, std::span<const Route* const> routes, bool is_observed) {
    for (std::size_t i = 0; i < plan.results.size(); ++i)
        if (plan.results[i] != ir::none) m_builder.define_loaded(plan.results[i], routes[i], plan.may_stay_in_place);
    if (plan.follows_its_value && !is_observed && vector_op_into_memory(plan.values[0], *routes[0], m_builder)) {
        m_builder.define(plan.values[0], Known::Nothing);
        return;
    }
    for (std::size_t i = 0; i < plan.values.size(); ++i)
        m_builder.emit(
            {.run = play::store(*routes[i]), .operands = {m_builder.readable(plan.values[i])}, .route = routes[i]});
}

bool Recorder::write_barrier(const Step& step, const ir::Instruction& instruction) {
    const ir::Barrier& barrier = m_kernel.barriers[instruction.detail];
    const auto is_fixed = [&](ir::ValueId key) { return m_builder.is_fixed(m_plan.slots.of_value[key]); };
    if (!std::ranges::all_of(std::span(instruction.operands).first(barrier.keys()), is_fixed) ||
        !m_interpreter.can_meet_at_once(instruction, barrier))
        return false;
    if (barrier.is_fence && barrier.scope == ir::Scope::Group &&
        (m_interpreter.shaper().lane(m_interpreter.value(instruction.operands[0]), false, 0) & ir::local_fence) != 0)
        m_phase.close();
    const engine::Launch& launch = m_interpreter.launch();
    if (barrier.collective != ir::Collective::None || launch.races != nullptr || launch.keeps_history ||
        !m_kernel.prints.empty())
        write_as_it_is(step, instruction, 0);
    return true;
}

// ---- Control

bool Recorder::pass(const Step*& step) {
    const ControlPlan& control = *step->control;
    if (control.terminator->kind == ir::Terminator::Kind::Unreachable || m_interpreter.would_end_turn(control))
        return false;
    if (const ir::SlotId condition = step->operands[0];
        control.terminator->is_conditional() && !m_builder.is_fixed(condition)) {
        if (const Step* const rejoin = write_guarded_stores(*step, m_block, m_interpreter, m_builder)) {
            step = m_interpreter.run_until(step, rejoin);
            return true;
        }
        const std::optional<bool> truth = m_interpreter.common_truth(m_interpreter[condition]);
        if (!truth || m_unsteady.contains(step)) return take_detour(step);
        m_phase.note_way_out();
        m_builder.emit_for_active(
            {.run = play::guard(*truth), .operands = {condition}, .checkpoint = &m_builder.checkpoint(step)});
    }
    step = step->run(step, m_interpreter);
    return !m_interpreter.has_ended_turn();
}

bool Recorder::take_detour(const Step*& step) {
    const ir::Terminator& branch = *step->control->terminator;
    if (branch.decides_barrier || branch.rejoin == ir::none || branch.rejoin <= m_block) return false;
    const ir::BlockId loop = m_plan.loops.outermost_apart(m_block, branch.rejoin);
    const ir::BlockId first = loop == ir::none ? m_block + 1 : loop;
    // All lanes have to come out at the rejoin, and nothing that a checkpoint holds may depend on their way there.
    const auto is_barrier = [](const ir::Instruction& instruction) { return instruction.op == Op::Barrier; };
    const auto leads_out = [&](const ir::Edge& edge) { return edge.target < first || edge.target > branch.rejoin; };
    for (ir::BlockId id = std::min(first, m_block); id < branch.rejoin; ++id) {
        const ir::Block& block = m_kernel.blocks[id];
        m_builder.charge(block.instructions.size() + 1);
        if (block.terminator.edges.empty() || sync::can_part(block.terminator) ||
            std::ranges::any_of(block.terminator.edges, leads_out) ||
            (id >= first && std::ranges::any_of(block.instructions, is_barrier)))
            return false;
    }

    m_phase.note_detour();
    Checkpoint& checkpoint = m_builder.checkpoint(step);
    m_builder.emit({.run = play::detour, .checkpoint = &checkpoint});
    m_builder.note_restored();
    checkpoint.rejoin = &m_plan.steps[m_plan.starts[branch.rejoin]];
    m_is_on_detour = true;
    step = m_interpreter.run_until(step, checkpoint.rejoin);
    m_is_on_detour = false;

    for (ir::BlockId id = std::min(first, m_block); id < branch.rejoin; ++id) {
        for (const std::vector<ir::Move>& moves : m_plan.slots.moves[id])
            for (const ir::Move& move : moves) m_builder.define(move.to, Known::Nothing);
        if (id < first) continue;
        for (const ir::Instruction& instruction : m_kernel.blocks[id].instructions)
            for (const ir::ValueId result : instruction.results)
                if (result != ir::none) m_builder.define(m_plan.slots.of_value[result], Known::Nothing);
    }
    return !m_interpreter.has_ended_turn();
}

void Recorder::note_move(const MovePlan& move) {
    if (m_is_on_detour) return;
    const Known known = m_builder.known(move.from);
    if (known == Known::Fixed) {
        m_builder.define_fixed_as(move.to, move.from);
    } else {
        if (!move.last_use || !vector_op_into_slot(move.from, move.to, m_interpreter, m_builder))
            m_builder.emit_for_active({.run = play::move, .move = &move});
        m_builder.define(move.to, known);
    }
    if (move.last_use) m_builder.define(move.from, Known::Nothing);
}

void Recorder::note_merge(const MovePlan& move, const Mask& lanes) {
    if (m_is_on_detour) return;
    if (m_builder.is_fixed(move.to) && m_builder.is_fixed(move.from)) {
        m_builder.define(move.to, Known::Fixed);
        return;
    }
    const bool is_varying = m_builder.known(move.to) == Known::Lanes || m_builder.known(move.from) == Known::Lanes;
    m_builder.fill(move.to);
    m_builder.emit({.run = play::merge,
                    .result = move.to,
                    .operands = {m_builder.readable(move.from)},
                    .merge = m_builder.keep(Merge{move.kind, m_builder.selection_of(lanes)})});
    m_builder.define(move.to, is_varying ? Known::Lanes : Known::Nothing);
}

} // namespace ki::simd
