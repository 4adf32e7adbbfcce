// A kernel as the SIMD engine steps through it. Each step does one instruction for all active lanes of a group.
#pragma once

#include "exec/engine/turns.hpp"
#include "exec/simd/lanes/kernels.hpp"
#include "ir/slots.hpp"

#include <deque>

namespace ki::simd {

class Interpreter;
struct Step;
struct Register;
struct Selection;
struct VectorOp;
struct Route;
struct Merge;
struct Checkpoint;
/// Returns the next step, or null when the group is done.
using Handler = const Step* (*)(const Step*, Interpreter&);

struct AccessPlan {
    const ir::Instruction* instruction = nullptr;
    ir::Access access;
    const MemoryKernels* kernels = nullptr;
    std::array<bool, ir::max_index_terms> is_index_wide{};
    /// Results that are unused have no slot.
    std::vector<ir::SlotId> results;
    std::vector<ir::SlotId> values;
    /// Whether a load's results are all used before anything can change their memory, and so need no copy.
    bool may_stay_in_place = false;
    /// Whether a store is the one use of what the instruction before it has computed.
    bool follows_its_value = false;
    Handler unobserved = nullptr; ///< What makes the access itself.
};

struct MovePlan {
    ir::SlotId to = 0;
    ir::SlotId from = 0;
    ir::SlotClass kind = ir::SlotClass::Narrow;
    bool last_use = false;
};

struct EdgePlan {
    const Step* target = nullptr; ///< Steps lie in the order of their blocks.
    std::vector<MovePlan> moves;
};

struct ControlPlan {
    const ir::Terminator* terminator = nullptr;
    std::array<EdgePlan, 2> edges;
    engine::BackEdge back;
};

struct Step {
    using Run = Handler;

    Run run = nullptr;
    ir::SlotId result = 0;
    std::array<ir::SlotId, ir::max_arity> operands{}; ///< Of an access, the indices; of a branch, the condition.
    union {
        const PureVariants* variants = nullptr;
        const AccessPlan* access;
        const ControlPlan* control;
        const ir::Instruction* instruction;
        // Only in a trace.
        const Selection* selection;
        VectorOp* vector_op;
        const Route* route;
        const Register* value;
        const MovePlan* move;
        const Merge* merge;
        const Checkpoint* checkpoint;
    };
};

struct Plan {
    /// If `is_shuffled`, launches may have a seed.
    Plan(const ir::Kernel& kernel, const Kernels& kernels, bool is_shuffled);
    Plan(const Plan&) = delete;
    Plan& operator=(const Plan&) = delete;
    ~Plan() = default;

    ir::BlockId block_of(const Step* step) const {
        return static_cast<ir::BlockId>(
            std::ranges::upper_bound(starts, static_cast<std::size_t>(step - steps.data())) - starts.begin() - 1);
    }

    const Kernels& kernels;
    bool is_shuffled;
    ir::Loops loops;
    ir::Slots slots;
    std::vector<Step> steps;
    std::vector<std::size_t> starts{0}; ///< Of each block, and the end.
    std::deque<AccessPlan> accesses;
    std::deque<ControlPlan> controls;
};

// The handlers, from pure.cpp, access.cpp, observed.cpp and control.cpp.
Step::Run pure_handler(ir::Op op, ir::Type type);
Step::Run access_handler(ir::Op op, std::size_t terms);
Step::Run observed_handler(ir::Op op);
/// Shows a load or store to the observer, and does not make it.
const Step* observe_only(const Step* step, Interpreter& interpreter);
Step::Run effect_handler(ir::Op op);
Step::Run terminator_handler(const ControlPlan& control, bool is_shuffled);

} // namespace ki::simd
