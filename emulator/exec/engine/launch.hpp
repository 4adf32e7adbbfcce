// What the workers of a launch share.
#pragma once

#include "exec/check/deadlock/waits.hpp"
#include "exec/check/uninit/origin.hpp"
#include "exec/engine/schedule.hpp"

#include <atomic>
#include <functional>
#include <optional>

namespace ki::check {
struct SharedRaces;
struct SharedProfile;
class BufferDefinedness;
class Aliases;
class Footprint;
class WeakMemory;
} // namespace ki::check

namespace ki::memory {
class UndoLog;
}

namespace ki::engine {

class ResidentGroups;

/// Tells of a group that has been running for long. It is called from that group's thread.
struct Patience {
    double seconds = 0;
    std::function<void(std::uint64_t group, ir::SiteId loop)> on_end;
};

struct Launch {
    const ir::Kernel& kernel;
    ir::Range range;
    std::vector<std::uint64_t> presets;
    std::vector<memory::Binding> bindings; ///< One per object.
    const std::atomic<bool>& stop;
    Schedule schedule;
    /// If the range has been cut into strips: the group size that was asked for.
    std::optional<ir::Index> named_group_size;
    bool is_in_lock_step = false; ///< Whether the engine keeps a group's items together as long as it can.
    const Patience* patience = nullptr;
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
    check::Aliases* aliases = nullptr;
    std::vector<check::Footprint*> footprints; ///< By object; empty if none has one.
    check::WeakMemory* weak_memory = nullptr; ///< That of the buffers.
};

} // namespace ki::engine
