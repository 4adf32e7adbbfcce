// Decides for each group of a worker whether it replays the trace, records a new one, or interprets.
#pragma once

#include "exec/simd/trace/trace.hpp"

#include <memory>
#include <set>

namespace ki::simd {

class Recorder;

class TracePolicy {
public:
    /// Called when a group is about to start with all its lanes. Returns the step to go on with, or null.
    const Step* start(Interpreter& interpreter);
    /// A guard of the trace has failed.
    void note_miss(const Step* branch);
    /// Null unless a trace is being recorded.
    Recorder* recorder() const { return m_recorder; }

private:
    const Step* record(Interpreter& interpreter);

    std::unique_ptr<Trace> m_trace;
    Recorder* m_recorder = nullptr;
    unsigned m_recordings = 0;
    /// Rises with each miss, and falls more slowly with each group.
    unsigned m_miss_score = 0;
    const Step* m_last_miss = nullptr;
    std::set<const Step*> m_missed;
    std::set<const Step*> m_unsteady;
};

} // namespace ki::simd
