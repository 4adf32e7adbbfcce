// Control flow in lock step. What happens when that breaks down is in paths.cpp.

#include "exec/simd/interpreter.hpp"
#include "exec/simd/trace/recorder.hpp"

#include <algorithm>

namespace ki::simd {
namespace {

/// The oldest are dropped; a report may then name no branch.
constexpr std::size_t max_splits = 4096;
/// Shuffling the items gives up most of the engine's speed, so a large launch does it in a sample of its groups.
constexpr std::uint64_t max_shuffled_groups = 256;

template <const Step* (Interpreter::*member)(const Step*)>
const Step* call(const Step* step, Interpreter& interpreter) {
    return (interpreter.*member)(step);
}

} // namespace

Step::Run effect_handler(ir::Op op) {
    using enum ir::Effects::Execution;
    switch (ir::effects(op).execution) {
    case Query: return call<&Interpreter::query>;
    case Print: return call<&Interpreter::print>;
    case Bound: return call<&Interpreter::bound>;
    case Barrier: return call<&Interpreter::barrier>;
    case Observer: return observed_handler(op);
    case Pure:
    case Access:
    case ShadowAccess: break;
    }
    throw std::logic_error("the instruction has a plan of its own");
}

Step::Run terminator_handler(const ControlPlan& control, bool is_shuffled) {
    if (is_shuffled && control.terminator->decides_barrier) return call<&Interpreter::branch_with_history>;
    if (control.terminator->is_conditional()) return call<&Interpreter::branch>;
    if (control.terminator->edges.empty()) return call<&Interpreter::exit>;
    return control.back.cost != 0 ? call<&Interpreter::jump_back> : call<&Interpreter::jump>;
}

// NOLINTNEXTLINE(cppcoreguidelines-pro-type-member-init): the scratch space is written before it is read.
Interpreter::Interpreter(const Plan& plan, const engine::Launch& launch, std::uint32_t capacity)
    : Worker(launch, capacity, memory::PrivateLayout::Interleaved, engine::max_keys(launch.kernel)), m_plan(plan),
      m_capacity(capacity), m_shaper(plan.kernels, m_geometry), m_file(plan.slots.classes, capacity),
      m_registers(m_file.data()) {
    for (std::size_t slot = 0; slot < launch.presets.size(); ++slot)
        m_registers[slot].set_uniform(launch.presets[slot]);
}

void Interpreter::run_group() {
    const bool is_masked = m_launch.range.problem.padding == ir::Padding::Masked;
    m_geometry.resize(m_group.size, std::span(m_padding).first(is_masked ? m_padding.size() : 0));
    activate_everyone();
    if (!is_masked && !m_padding.empty()) {
        for (const std::uint32_t lane : m_padding) toggle(m_active, lane);
        m_geometry.measure(m_active, m_extent);
    }
    m_waiting.clear();
    m_turn = engine::turn_length;
    m_turns_since_divergence = m_turns_kept = 0;
    m_has_ended_turn = false;
    m_exits.clear();
    m_splits.clear();
    const Step* step = m_plan.steps.data();
    m_is_shuffled = m_plan.is_shuffled && m_launch.schedule.seed != 0 && m_position < max_shuffled_groups;
    if (m_is_shuffled) {
        m_random = m_launch.schedule.random_for(m_position);
        m_branch_histories.assign(m_capacity, {});
        m_meeting_block = 0;
        suspend();
        deal(step, m_active);
        step = next_suspended();
    } else if (m_padding.empty()) {
        step = m_trace_policy.start(*this);
    }
    while (step != nullptr) step = step->run(step, *this);
}

void Interpreter::make_room_for_stand_ins() { m_registers = m_file.grow(m_plan.slots.classes.size() + max_stand_ins); }

void Interpreter::resume(const Flow& flow) {
    select(flow.active);
    m_turn = flow.turn;
    m_parked = flow.parked;
    m_exits = flow.exits;
    m_splits = flow.splits;
}

const Step* Interpreter::run_until(const Step* step, const Step* end) {
    while (step != end && step != nullptr) step = step->run(step, *this);
    return step;
}

void Interpreter::activate(const Mask& lanes) {
    m_active = lanes;
    m_geometry.measure(lanes, m_extent);
}

void Interpreter::activate_everyone() {
    m_active = m_geometry.everyone();
    m_extent = m_geometry.of_everyone();
}

std::uint64_t Interpreter::lane_of(ir::ValueId id, std::uint32_t lane) {
    Register& lanes = value(id);
    if (type_of(id) != ir::Type::Bool || lanes.shape == Uniform)
        return m_shaper.lane(lanes, ir::is_wide(type_of(id)), lane);
    return (static_cast<const std::uint64_t*>(lanes.lanes)[lane / word_lanes] >> (lane % word_lanes)) & 1U;
}

const Step* Interpreter::query(const Step* step) {
    const ir::Query query = ir::query_of(step->instruction->detail);
    const unsigned dimension = ir::dimension_of(step->instruction->detail);
    Register& result = m_registers[step->result];
    const auto step_along = [&](unsigned d, std::uint64_t size) {
        return static_cast<std::int64_t>(m_group.size[d] > 1 ? size : 0);
    };
    if (query != ir::Query::PresentRank) {
        const ops::Answer shared = answer(query, dimension);
        const auto along = [&](unsigned d) { return step_along(d, shared.adds_local_id && dimension == d ? 1 : 0); };
        result.set_affine(shared.base, {along(0), along(1), along(2)});
    } else if (m_padding.empty()) {
        result.set_affine(
            0, {step_along(0, 1), step_along(1, m_group.size[0]), step_along(2, m_group.size[0] * m_group.size[1])});
    } else {
        auto* lanes = static_cast<std::uint64_t*>(result.set_varying());
        m_geometry.for_each_lane(m_active, [&](std::uint32_t lane) { lanes[lane] = answer(query, 0, lane); });
    }
    return step + 1;
}

const Step* Interpreter::bound(const Step* step) {
    const Register& holds = m_registers[step->operands[0]];
    if (holds.shape == Uniform && holds.base != 0) return step + 1;
    Mask failed = m_active;
    for (std::uint32_t word = 0; holds.shape != Uniform && word < m_geometry.words(); ++word)
        failed[word] &= ~static_cast<const std::uint64_t*>(holds.lanes)[word];
    m_geometry.for_each_lane(failed, [&](std::uint32_t lane) {
        const auto at = [&](std::size_t index) {
            return m_shaper.lane(m_registers[step->operands[index]], true, lane);
        };
        report_fault(lane, {ir::rule_of(step->instruction->detail), step->instruction->site,
                            ir::object_of(step->instruction->detail), static_cast<std::int64_t>(at(1)), at(2)});
    });
    return step + 1;
}

const Step* Interpreter::print(const Step* step) {
    std::vector<ops::PrintedValue> values;
    m_geometry.for_each_lane(m_active, [&](std::uint32_t lane) {
        values.clear();
        for (const ir::ValueId operand : step->instruction->operands)
            values.push_back({type_of(operand), lane_of(operand, lane)});
        Worker::print(*step->instruction, lane, values);
    });
    return step + 1;
}

/// For the active lanes, where no others wait at the target.
inline void Interpreter::pass_arguments(const EdgePlan& edge) {
    for (const MovePlan& move : edge.moves) {
        if (m_trace_policy.recorder() != nullptr) [[unlikely]]
            m_trace_policy.recorder()->note_move(move);
        m_shaper.move(m_registers[move.to], m_registers[move.from], move.kind, move.last_use, m_extent);
    }
}

inline const Step* Interpreter::follow(const EdgePlan& edge) {
    if (m_parked.empty() || edge.target < m_parked.back().step) {
        pass_arguments(edge);
        return edge.target;
    }
    park(edge, m_active);
    return next_path();
}

/// `lanes` are some of the active ones.
void Interpreter::park(const EdgePlan& edge, const Mask& lanes) {
    auto place = m_parked.end();
    while (place != m_parked.begin() && place[-1].step < edge.target) --place;
    if (place == m_parked.begin() || place[-1].step != edge.target) {
        pass_arguments(edge);
        m_parked.insert(place, {edge.target, lanes});
        return;
    }
    for (const MovePlan& move : edge.moves) {
        if (m_trace_policy.recorder() != nullptr) [[unlikely]]
            m_trace_policy.recorder()->note_merge(move, lanes);
        m_shaper.merge(m_registers[move.to], m_registers[move.from], move.kind, lanes, m_extent);
    }
    for (std::uint32_t word = 0; word < m_geometry.words(); ++word) place[-1].lanes[word] |= lanes[word];
}

const Step* Interpreter::jump(const Step* step) { return follow(step->control->edges[0]); }

const Step* Interpreter::jump_back(const Step* step) {
    const ControlPlan& control = *step->control;
    pass_arguments(control.edges[0]);
    m_turn -= control.back.cost;
    return m_turn <= 0 || m_launch.stop.load(std::memory_order_relaxed) ? end_turn(control) : control.edges[0].target;
}

const Step* Interpreter::branch(const Step* step) {
    const Register& condition = m_registers[step->operands[0]];
    if (condition.shape != Uniform) return split(*step->control, static_cast<const std::uint64_t*>(condition.lanes));
    // A real branch, since an edge chosen by arithmetic would make the next steps wait for the condition.
    if (condition.base != 0) return follow(step->control->edges[0]);
    return follow(step->control->edges[1]);
}

const Step* Interpreter::branch_with_history(const Step* step) {
    const ir::ValueId condition = step->control->terminator->condition;
    if (m_is_shuffled)
        m_geometry.for_each_lane(
            m_active, [&](std::uint32_t lane) { m_branch_histories[lane].note(lane_of(condition, lane) != 0); });
    return branch(step);
}

const Step* Interpreter::split(const ControlPlan& control, const std::uint64_t* truths) {
    std::array<Mask, 2>& lanes = m_split.lanes;
    std::array<std::uint64_t, 2> any{};
    for (std::uint32_t word = 0; word < m_geometry.words(); ++word) {
        any[0] |= lanes[0][word] = m_active[word] & truths[word];
        any[1] |= lanes[1][word] = m_active[word] & ~truths[word];
    }
    if (any[1] == 0) return follow(control.edges[0]);
    if (any[0] == 0) return follow(control.edges[1]);

    if (sync::can_part(*control.terminator)) {
        if (m_splits.size() == max_splits) m_splits.erase(m_splits.begin(), m_splits.begin() + (max_splits / 2));
        m_split.branch = control.terminator;
        m_splits.push_back(m_split);
    }
    const std::size_t earlier = control.edges[0].target < control.edges[1].target ? 0 : 1;
    park(control.edges[1 - earlier], lanes[1 - earlier]);
    activate(lanes[earlier]);
    return follow(control.edges[earlier]);
}

const Step* Interpreter::exit(const Step* step) {
    const ir::Terminator& terminator = *step->control->terminator;
    if (terminator.kind == ir::Terminator::Kind::Unreachable)
        m_geometry.for_each_lane(m_active, [&](std::uint32_t lane) { check_exit(terminator, lane); });
    if (m_extent.is_everyone) return nullptr;
    m_exits.push_back({&terminator, m_active});
    return next_path();
}

const Step* Interpreter::next_path() {
    if (m_parked.empty()) return next_suspended();
    const Step* step = m_parked.back().step;
    activate(m_parked.back().lanes);
    m_parked.pop_back();
    return step;
}

} // namespace ki::simd
