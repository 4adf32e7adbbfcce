#include "exec/simd/trace/phase.hpp"

#include "exec/check/races/detector.hpp"
#include "exec/simd/interpreter.hpp"

namespace ki::simd {
namespace {

/// A copy outlasts barriers, and what atomics order depends on every access.
bool are_phases_apart(Interpreter& interpreter) {
    check::RaceDetector* const races = interpreter.observer().races();
    return races != nullptr && !races->order().has_atomic_order() &&
           std::ranges::none_of(interpreter.launch().kernel.accesses, &ir::Access::is_async);
}

} // namespace

Phase::Phase(Interpreter& interpreter, Trace& trace)
    : m_interpreter(interpreter), m_trace(trace),
      m_is_possible(interpreter.launch().elides_race_checks && are_phases_apart(interpreter)) {}

bool Phase::is_local(ir::ObjectId object) const {
    return object != ir::none && m_interpreter.launch().kernel.objects[object].space == ir::Space::Local;
}

void Phase::note_fixed(const ir::Access& access) {
    if (is_local(access.object)) m_needless.push_back(m_trace.steps.size() - 1);
    else note_live(access);
}

void Phase::note_live(const ir::Access& access) {
    if (access.object == ir::none || is_local(access.object)) m_is_fixed = false;
}

void Phase::close() {
    std::vector<Step>& steps = m_trace.steps;
    if (m_is_possible && m_is_fixed && !m_needless.empty() && !m_interpreter.observer().races()->has_found_any()) {
        for (const std::size_t index : m_needless) steps[index].run = nullptr;
        steps.erase(std::remove_if(steps.begin() + static_cast<std::ptrdiff_t>(m_needless[0]), steps.end(),
                                   [](const Step& step) { return step.run == nullptr; }),
                    steps.end());
    }
    m_needless.clear();
    m_is_fixed = true;
}

} // namespace ki::simd
