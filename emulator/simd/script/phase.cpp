#include "simd/script/phase.hpp"

#include "check/races/detector.hpp"
#include "simd/machine.hpp"

namespace ki::simd {
namespace {

/// A copy outlasts barriers, and what atomics order depends on every access.
bool are_phases_apart(Machine& machine) {
    check::RaceDetector* const races = machine.observer().races();
    return races != nullptr && !races->order().has_atomic_order() &&
           std::ranges::none_of(machine.launch().kernel.accesses, &ir::Access::is_async);
}

} // namespace

Phase::Phase(Machine& machine, Script& script)
    : m_machine(machine), m_script(script), m_is_possible(are_phases_apart(machine)) {}

bool Phase::is_local(ir::ObjectId object) const {
    return object != ir::none && m_machine.launch().kernel.objects[object].space == ir::Space::Local;
}

void Phase::note_fixed(const ir::Access& access) {
    if (is_local(access.object)) m_needless.push_back(m_script.steps.size() - 1);
    else note_live(access);
}

void Phase::note_live(const ir::Access& access) {
    if (access.object == ir::none || is_local(access.object)) m_is_fixed = false;
}

void Phase::close() {
    std::vector<Step>& steps = m_script.steps;
    if (m_is_possible && m_is_fixed && !m_needless.empty() && !m_machine.observer().races()->has_found_any()) {
        for (const std::size_t index : m_needless) steps[index].run = nullptr;
        steps.erase(std::remove_if(steps.begin() + static_cast<std::ptrdiff_t>(m_needless[0]), steps.end(),
                                   [](const Step& step) { return step.run == nullptr; }),
                    steps.end());
    }
    m_needless.clear();
    m_is_fixed = true;
}

} // namespace ki::simd
