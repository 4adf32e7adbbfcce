// Launches a compiled kernel.
#pragma once

#include "findings/finding.hpp"
#include "findings/work.hpp"
#include "ir/program.hpp"
#include "ir/range.hpp"
#include "runtime/settings.hpp"

#include <atomic>
#include <functional>
#include <memory>
#include <mutex>
#include <optional>
#include <span>
#include <string>

namespace ki::check {
struct Prepared;
class Footprint;
} // namespace ki::check

namespace ki::memory {
class UndoLog;
}

namespace ki::engine {
class Engine;
struct Launch;
} // namespace ki::engine

namespace ki::runtime {

class NativeTier;
class RaceFreeLaunches;
class StripPlan;

/// A value's bytes, a buffer, or the size of a local buffer. A buffer with null data is a null pointer; any other is
/// aligned to 8 bytes at least. A member with null data keeps the value that its struct has, and leads to no object.
struct Argument {
    std::byte* data = nullptr;
    std::uint64_t size = 0;
    std::vector<std::uint64_t> extents; ///< For an image or a view; a view of rank 1 needs none.
    bool is_read_only = false;
    /// The buffer's memory::UndefinedBytes, which a launch keeps up. Without them, it starts defined.
    std::vector<std::uint64_t>* undefined = nullptr;
    ir::Promise promise = ir::Promise::None;
    std::uint64_t start = 0; ///< Where in the buffer the parameter points.
    bool is_shared = false; ///< The kernel sees it at the host's address.
    bool is_boundless = false; ///< As in memory::Binding.
    bool is_concurrent = false; ///< The host uses it during the launch, through atomics.
    check::Footprint* footprint = nullptr; ///< Receives the bytes that are touched, unless the checks are basic.

    /// Whether a launch can be made again from the same contents.
    bool can_be_restored() const { return !is_boundless && !is_concurrent; }
};

/// Lets other threads, and signal handlers, follow and stop a launch.
struct Control {
    alignas(64) std::atomic<bool> stop = false;
    alignas(64) std::atomic<std::uint64_t> groups_done = 0;
};

struct Outcome {
    std::vector<findings::Finding> findings;
    std::string output;
    bool is_complete = true;
    std::optional<findings::Interruption> interruption; ///< Only if items were stopped in a loop.
    std::size_t shadow_size = 0; ///< The bytes that the race checker took for the buffers.
    std::vector<findings::Work> work; ///< If profiled: by site, and last that of no site.
    /// Set if different groups may have raced on several threads. It can put the buffers back as they were.
    std::shared_ptr<const memory::UndoLog> undo;
    bool is_native = false;
    std::vector<findings::Obstacle> obstacles; ///< If profiled.
    /// The objects that undefined bits went into or came out of.
    std::vector<ir::ObjectId> undefined_holders;
    bool has_given_way = false; ///< Nothing else in it then counts.
};

/// Is asked between groups whether to give up a launch that has most of them still to run, and no finding.
using GiveWay = std::function<bool()>;

/// Spreads the groups of a launch over threads. The first exception stops the launch, and is thrown from here.
Outcome run_groups(const engine::Engine& engine, engine::Launch& launch, unsigned threads, Control& control,
                   const GiveWay& give_way = {});

class PreparedKernel {
public:
    /// Findings point into this object. Throws Unsupported if the kernel cannot run.
    /// The code must outlive it.
    PreparedKernel(const ir::Kernel& code, Settings settings, bool may_buffers_overlap = false);
    PreparedKernel(const PreparedKernel&) = delete;
    PreparedKernel& operator=(const PreparedKernel&) = delete;
    ~PreparedKernel();

    /// Throws as a launch would if the sizes or arguments do not fit the kernel.
    void validate(const ir::Range& range, std::span<const Argument> arguments) const;

    /// Runs the groups in place of run_groups().
    using Driver = std::function<Outcome(const engine::Engine&, engine::Launch&)>;
    /// What may change from one launch to the next.
    struct Scheduling {
        unsigned threads = 0;
        std::uint64_t seed = 0; ///< It shuffles items only if that of the settings is not zero either.
        bool is_reversed = false; ///< As in engine::Schedule, like the next.
        std::uint64_t serial_groups = 0;
        /// Is told of a group that has been running for `patience` seconds, from that group's thread.
        std::function<void(std::uint64_t group, ir::SiteId loop)> on_long_group;
        double patience = 0;
    };
    Outcome launch(const ir::Range& range, std::span<const Argument> arguments, Control& control, Scheduling scheduling,
                   const Driver& driver = {}) const;

private:
    /// Adds the checkers to the launch for the time of this call.
    Outcome interpret(engine::Launch& launch, std::span<const Argument> arguments, Control& control, unsigned threads,
                      const Driver& driver, const GiveWay& give_way) const;

    const ir::Kernel& m_original;
    Settings m_settings;
    std::unique_ptr<const check::Prepared> m_prepared;
    std::unique_ptr<engine::Engine> m_engine;
    std::unique_ptr<const StripPlan> m_strips; ///< Null on the fiber engine.
    std::unique_ptr<NativeTier> m_native; ///< Null if the settings rule out native code.
    std::unique_ptr<RaceFreeLaunches> m_race_free; ///< Null if races are not checked.
    /// For the launches in which a buffer that is waited for overlaps another. It is made on first use.
    mutable std::unique_ptr<const PreparedKernel> m_for_overlaps;
    mutable std::once_flag m_has_overlaps;
};

} // namespace ki::runtime
