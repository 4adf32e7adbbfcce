#include "simd/script/director.hpp"

#include "simd/script/recorder.hpp"

namespace ki::simd {
namespace {

/// Recording a group takes a few times as long as running it.
constexpr std::uint64_t min_groups = 16;
constexpr unsigned max_recordings = 8;
constexpr unsigned doubt_per_miss = 4;
constexpr unsigned max_doubt = 12;

} // namespace

const Step* Director::start(Machine& machine) {
    const ir::Range& range = machine.launch().range;
    if (machine.geometry().size() != range.group_size) return machine.plan().steps.data();
    if (m_doubt > max_doubt << m_recordings / 2 && m_recordings < max_recordings) {
        // The recorded group may have been an odd one, as those at a border are, so each branch gets a second chance.
        if (!m_missed.insert(m_last_miss).second) m_unsteady.insert(m_last_miss);
        return record(machine);
    }
    m_doubt -= m_doubt > 0 ? 1 : 0;
    if (m_script) return m_script->steps.data();
    return m_recordings == 0 && ir::volume(range.groups()) >= min_groups ? record(machine)
                                                                         : machine.plan().steps.data();
}

void Director::note_miss(const Step* branch) {
    m_doubt = std::min(m_doubt + doubt_per_miss, UINT32_MAX / 2);
    m_last_miss = branch;
}

const Step* Director::record(Machine& machine) {
    ++m_recordings;
    m_doubt = 0;
    m_script = std::make_unique<Script>();
    machine.make_room_for_stand_ins();
    Recorder recorder(machine, *m_script, m_unsteady);
    m_recorder = &recorder;
    const Step* const next = recorder.run();
    m_recorder = nullptr;
    // Lanes may then have been shelved, which no checkpoint can hold.
    if (machine.has_ended_turn()) m_script.reset();
    return next;
}

} // namespace ki::simd
