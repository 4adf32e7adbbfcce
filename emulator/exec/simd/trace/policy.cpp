#include "exec/simd/trace/policy.hpp"

#include "exec/simd/trace/recorder.hpp"

namespace ki::simd {
namespace {

/// Recording a group takes a few times as long as running it.
constexpr std::uint64_t min_groups = 16;
constexpr unsigned max_recordings = 8;
constexpr unsigned score_per_miss = 4;
constexpr unsigned max_miss_score = 12;

} // namespace

const Step* TracePolicy::start(Interpreter& interpreter) {
    const ir::Range& range = interpreter.launch().range;
    if (interpreter.geometry().size() != range.group_size) return interpreter.plan().steps.data();
    if (m_miss_score > max_miss_score << m_recordings / 2 && m_recordings < max_recordings) {
        // The recorded group may have been an odd one, as those at a border are, so each branch gets a second chance.
        if (!m_missed.insert(m_last_miss).second) m_unsteady.insert(m_last_miss);
        return record(interpreter);
    }
    m_miss_score -= m_miss_score > 0 ? 1 : 0;
    if (m_trace) return m_trace->steps.data();
    return m_recordings == 0 && ir::volume(range.groups()) >= min_groups ? record(interpreter)
                                                                         : interpreter.plan().steps.data();
}

void TracePolicy::note_miss(const Step* branch) {
    m_miss_score = std::min(m_miss_score + score_per_miss, UINT32_MAX / 2);
    m_last_miss = branch;
}

const Step* TracePolicy::record(Interpreter& interpreter) {
    ++m_recordings;
    m_miss_score = 0;
    m_trace = std::make_unique<Trace>();
    interpreter.make_room_for_stand_ins();
    Recorder recorder(interpreter, *m_trace, m_unsteady);
    m_recorder = &recorder;
    const Step* const next = recorder.run();
    m_recorder = nullptr;
    // Lanes may then have been suspended, which no checkpoint can hold.
    if (interpreter.has_ended_turn()) m_trace.reset();
    return next;
}

} // namespace ki::simd
