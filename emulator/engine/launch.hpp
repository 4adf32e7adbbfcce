// What the workers of a launch share.
#pragma once

#include "check/deadlock/waits.hpp"
#include "check/uninit/origin.hpp"
#include "engine/schedule.hpp"

#include <atomic>
#include <optional>

namespace ki::check {
struct SharedRaces;
struct SharedProfile;
class BufferDefinedness;
} // namespace ki::check

namespace ki::engine {

class Residents;

struct Launch {
    const ir::Kernel& kernel;
    ir::Range range;
    std::vector<std::uint64_t> presets;
    std::vector<memory::Binding> bindings; ///< One per object.
    const std::atomic<bool>& stop;
    Schedule schedule;
    /// If the range has been cut into strips: the group size that was asked for.
    std::optional<ir::Index> named_group_size;
    bool is_traced = false; ///< Whether logs keep a report::History.

    // Each is null if its check is not made.
    check::SharedRaces* races = nullptr;
    check::BufferDefinedness* buffers = nullptr;
    const check::Sources* sources = nullptr;
    const check::Waits* waits = nullptr;
    Residents* residents = nullptr;
    check::SharedProfile* profile = nullptr;
};

} // namespace ki::engine
