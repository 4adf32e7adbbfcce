#include "exec/simd/trace/guarded_stores.hpp"

#include "exec/simd/addressing.hpp"
#include "exec/simd/trace/routes.hpp"

namespace ki::simd {

const Step* write_guarded_stores(const Step& branch, ir::BlockId block, Interpreter& interpreter,
                                 TraceBuilder& builder) {
    const Plan& plan = interpreter.plan();
    const ir::Kernel& kernel = interpreter.launch().kernel;
    const ControlPlan& control = *branch.control;
    if (block + 2 >= kernel.blocks.size() || sync::can_part(*control.terminator)) return nullptr;
    const Step* const first = &branch + 1;
    const Step* const rejoin = &plan.steps[plan.starts[block + 2]];
    const Step* const jump = rejoin - 1;
    const bool truth = control.edges[0].target == first;
    const auto leads = [](const EdgePlan& edge, const Step* target) {
        return edge.target == target && edge.moves.empty();
    };
    if (!leads(control.edges[truth ? 0 : 1], first) || !leads(control.edges[truth ? 1 : 0], rejoin) ||
        jump->control->terminator->kind != ir::Terminator::Kind::Jump || !leads(jump->control->edges[0], rejoin) ||
        interpreter.is_anyone_parked_at(first))
        return nullptr;

    // A store that is valid for all active lanes is so for any of them.
    std::vector<Step> stores;
    for (const ir::Instruction& instruction : kernel.blocks[block + 1].instructions) {
        if (instruction.op != ir::Op::Store) return nullptr;
        const Step& step = first[stores.size()];
        const AccessPlan& access = *step.access;
        if (interpreter.observer().wants(instruction.detail) || access.access.object == ir::none ||
            !may_blend(access, interpreter.memory().region(access.access.object)) ||
            !std::ranges::all_of(std::span(step.operands).first(access.access.terms.size()),
                                 [&](ir::SlotId slot) { return builder.is_fixed(slot); }))
            return nullptr;
        const std::vector<const Route*> routes = find_routes(step, interpreter, builder);
        if (routes.empty() || (routes[0]->lanes == nullptr && routes[0]->kind != Route::Kind::Scattered))
            return nullptr;
        stores.push_back(
            {.run = play::store_where(truth), .operands = {access.values[0], branch.operands[0]}, .route = routes[0]});
    }
    for (Step& store : stores) {
        store.operands[0] = builder.readable(store.operands[0]);
        builder.emit(store);
    }
    return rejoin;
}

} // namespace ki::simd
