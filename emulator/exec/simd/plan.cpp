#include "exec/simd/plan.hpp"

#include "exec/engine/observer.hpp"

#include <algorithm>
#include <bit>
#include <span>

namespace ki::simd {
namespace {

/// How far ahead the uses of a load are looked for.
constexpr std::size_t max_distance_in_place = 64;

bool may_overlap(const ir::Kernel& kernel, ir::ObjectId a, ir::ObjectId b) {
    if (a == b || a == ir::none || b == ir::none) return true;
    const auto is_buffer = [&](ir::ObjectId object) {
        return kernel.objects[object].parameter != ir::none && kernel.objects[object].space != ir::Space::Local;
    };
    return is_buffer(a) && is_buffer(b);
}

class Planner {
public:
    Planner(const ir::Kernel& kernel, Plan& plan) : m_kernel(kernel), m_plan(plan), m_uses(kernel.value_types.size()) {
        for (const ir::Block& block : kernel.blocks) {
            for (const ir::Instruction& instruction : block.instructions)
                for (const ir::ValueId operand : instruction.operands) ++m_uses[operand];
            for (const ir::Edge& edge : block.terminator.edges)
                for (const ir::ValueId argument : edge.arguments) ++m_uses[argument];
        }
    }

    void run() {
        std::vector<std::size_t>& starts = m_plan.starts;
        for (const ir::Block& block : m_kernel.blocks) starts.push_back(starts.back() + block.instructions.size() + 1);
        m_plan.steps.resize(starts.back());
        const std::vector<engine::BackEdge> back_edges = engine::back_edges(m_kernel);

        for (ir::BlockId id = 0; id < m_kernel.blocks.size(); ++id) {
            const ir::Block& block = m_kernel.blocks[id];
            Step* step = &m_plan.steps[starts[id]];
            m_previous = nullptr;
            for (std::span rest(block.instructions); !rest.empty(); rest = rest.subspan(1)) {
                plan(*step++, rest);
                m_previous = rest.data();
            }

            ControlPlan& control = m_plan.controls.emplace_back(ControlPlan{&block.terminator, {}, back_edges[id]});
            for (std::size_t edge = 0; edge < block.terminator.edges.size(); ++edge) {
                control.edges[edge].target = &m_plan.steps[starts[block.terminator.edges[edge].target]];
                for (const ir::Move& move : m_plan.slots.moves[id][edge])
                    control.edges[edge].moves.push_back(
                        {move.to, move.from, m_plan.slots.classes[move.to], move.last_use});
            }
            step->run = terminator_handler(control, m_plan.is_shuffled);
            step->control = &control;
            step->operands[0] = slot(block.terminator.condition);
        }
    }

private:
    ir::SlotId slot(ir::ValueId value) const { return value == ir::none ? ir::none : m_plan.slots.of_value[value]; }

    /// Plans the first of the instructions that are left in a block.
    void plan(Step& step, std::span<const ir::Instruction> rest) {
        const ir::Instruction& instruction = rest[0];
        if (!instruction.results.empty()) step.result = slot(instruction.results[0]);
        for (std::size_t i = 0; i < std::min(instruction.operands.size(), ir::max_arity); ++i)
            step.operands[i] = slot(instruction.operands[i]);
        if (ir::is_pure(instruction.op)) {
            step.run = pure_handler(instruction.op, instruction.type);
            step.variants = &m_plan.kernels.pure.at(instruction.op, instruction.type);
        } else if (ir::is_access(instruction.op)) {
            AccessPlan& access = m_plan.accesses.emplace_back(plan_access(rest));
            access.unobserved = access_handler(instruction.op, access.access.terms.size());
            step.run = access.access.is_observed ? observed_handler(instruction.op) : access.unobserved;
            step.access = &access;
        } else if (ir::is_shadow_access(instruction.op)) {
            step.run = observed_handler(instruction.op);
            step.access = &m_plan.accesses.emplace_back(plan_access(rest));
        } else {
            step.run = effect_handler(instruction.op);
            step.instruction = &instruction;
        }
    }

    AccessPlan plan_access(std::span<const ir::Instruction> rest) const {
        const ir::Instruction& instruction = rest[0];
        const ir::Access& access = m_kernel.accesses[instruction.detail];
        AccessPlan result{&instruction, access, &m_plan.kernels.memory[std::countr_zero(access.component_size)]};
        for (std::size_t i = 0; i < instruction.operands.size(); ++i) {
            if (i < access.terms.size())
                result.is_index_wide[i] = ir::is_wide(m_kernel.value_types[instruction.operands[i]]);
            else result.values.push_back(slot(instruction.operands[i]));
        }
        for (const ir::ValueId value : instruction.results) result.results.push_back(slot(value));
        result.may_stay_in_place = instruction.op == ir::Op::Load && access.component_size >= 4 &&
                                   !access.is_volatile && access.alignment >= access.component_size &&
                                   is_used_up_in_time(rest);
        const ir::ValueId last = instruction.operands.empty() ? ir::none : instruction.operands.back();
        result.follows_its_value = instruction.op == ir::Op::Store && access.components == 1 && m_previous != nullptr &&
                                   ir::is_pure(m_previous->op) && m_previous->results[0] == last && m_uses[last] == 1;
        return result;
    }

    bool is_used_up_in_time(std::span<const ir::Instruction> rest) const {
        const ir::Instruction& load = rest[0];
        std::size_t uses = 0;
        for (const ir::ValueId result : load.results) uses += result == ir::none ? 0 : m_uses[result];
        for (const ir::Instruction& next : rest.subspan(1, std::min(rest.size() - 1, max_distance_in_place))) {
            if (uses == 0) break;
            if (ir::orders_memory(next.op)) return false;
            if (next.op == ir::Op::Store &&
                may_overlap(m_kernel, m_kernel.accesses[load.detail].object, m_kernel.accesses[next.detail].object))
                return false;
            for (const ir::ValueId operand : next.operands)
                uses -= static_cast<std::size_t>(std::ranges::count(load.results, operand));
        }
        return uses == 0;
    }

    const ir::Kernel& m_kernel;
    Plan& m_plan;
    std::vector<std::uint32_t> m_uses;
    const ir::Instruction* m_previous = nullptr; ///< In the same block.
};

} // namespace

Plan::Plan(const ir::Kernel& kernel, const Kernels& lane_kernels, bool has_seed)
    : kernels(lane_kernels), is_shuffled(has_seed), loops(kernel), slots(ir::assign_slots(kernel)) {
    Planner(kernel, *this).run();
}

} // namespace ki::simd
