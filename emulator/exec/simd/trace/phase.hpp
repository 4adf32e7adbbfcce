// Takes out of a trace the race checks that cannot find anything.
//
// A barrier that fences local memory makes the checker forget that memory. If all accesses to it between two such
// barriers have fixed indices, every group that plays them has the races of the recorded one: here, none.
#pragma once

#include "exec/simd/trace/trace.hpp"

namespace ki::simd {

class Phase {
public:
    Phase(Interpreter& interpreter, Trace& trace);

    /// The trace's last step shows this access to the observer, and does nothing else.
    void note_fixed(const ir::Access& access);
    void note_live(const ir::Access& access);
    void note_detour() { m_is_fixed = false; }
    /// A group that leaves the trace here needs the records made so far.
    void note_way_out() { m_needless.clear(); }
    /// Ends the phase, once its accesses have been made, and drops its needless checks.
    void close();

private:
    bool is_local(ir::ObjectId object) const;

    Interpreter& m_interpreter;
    Trace& m_trace;
    bool m_is_possible;
    bool m_is_fixed = true;
    std::vector<std::size_t> m_needless; ///< Of the steps, ascending.
};

} // namespace ki::simd
