// Runs a group as the plan has it, and writes its trace.
#pragma once

#include "exec/simd/trace/builder.hpp"
#include "exec/simd/trace/phase.hpp"

#include <set>

namespace ki::simd {

class Recorder {
public:
    /// Lanes have been seen to go both ways at the `unsteady` branches.
    Recorder(Interpreter& interpreter, Trace& trace, const std::set<const Step*>& unsteady);

    /// Runs the group from its start to the trace's end. Returns the step that is next, or null.
    const Step* run();

    /// The interpreter tells of each move just before it makes it.
    void note_move(const MovePlan& move);
    void note_merge(const MovePlan& move, const Mask& lanes);

private:
    /// These three return whether the trace can go on.
    bool write(const Step& step, const ir::Instruction& instruction);
    bool write_barrier(const Step& step, const ir::Instruction& instruction);
    bool pass(const Step*& step);

    void write_pure(const Step& step, const ir::Instruction& instruction);
    void write_query(const Step& step, const ir::Instruction& instruction);
    void write_access(const Step& step);
    void write_routed(const AccessPlan& plan, std::span<const Route* const> routes, bool is_observed);
    void write_as_it_is(Step step, const ir::Instruction& instruction, std::size_t replaceable);
    bool take_detour(const Step*& step);

    Interpreter& m_interpreter;
    const Plan& m_plan;
    const ir::Kernel& m_kernel;
    const std::set<const Step*>& m_unsteady;
    TraceBuilder m_builder;
    Phase m_phase;
    ir::BlockId m_block = 0;
    bool m_is_on_detour = false;
};

} // namespace ki::simd
