// What the workers of a launch share.
#pragma once

#include "exec/check/deadlock/waits.hpp"
#include "exec/check/uninit/origin.hpp"
#include "exec/engine/schedule.hpp"

#include <atomic>
#include <optional>

namespace ki::check {
struct SharedRaces;
struct SharedProfile;
class BufferDefinedness;
} // namespace ki::check

namespace ki::memory {
class UndoLog;
}

namespace ki::engine {

class ResidentGroups;

struct Launch {
    const ir::Kernel& kernel;
    ir::Range range;
    std::vector<std::uint64_t> presets;
    std::vector<memory::Binding> bindings; ///< One per object.
    const std::atomic<bool>& stop;
    Schedule schedule;
    /// If the range has been cut into strips: the group size that was asked for.
    std::optional<ir::Index> named_group_size;
    bool keeps_history = false; ///< Whether logs keep a findings::History.
    bool elides_race_checks = true; ///< See simd/trace/phase.hpp.

    // Each of these is null if its check is off.
    check::SharedRaces* races = nullptr;
    check::BufferDefinedness* buffers = nullptr;
    const check::Sources* sources = nullptr;
    const check::Waits* waits = nullptr;
    memory::UndoLog* undo = nullptr;
    ResidentGroups* resident_groups = nullptr;
    check::SharedProfile* profile = nullptr;
};

} // namespace ki::engine
