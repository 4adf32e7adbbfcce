// Runs groups through native code, one after another, on one thread.
#pragma once

#include "exec/native/code.hpp"
#include "exec/native/meetings.hpp"
#include "exec/native/watcher.hpp"
#include "support/clock.hpp"

namespace ki::native {

class Worker : ir::native::Context {
public:
    Worker(SharedRun& run, const Code& code);

    /// Runs the groups with the linear ids from `first` up to `end`, unless the launch is stopped or a worker bails
    /// out. Returns how many it has finished.
    std::uint64_t run(std::uint64_t first, std::uint64_t end);
    /// It has only an interruption, if the launch was stopped in a loop.
    const findings::Log& log() const { return m_log; }

private:
    template <auto member>
    static std::uint64_t serve(Context* context, std::uint32_t detail, std::uint32_t tile,
                               std::uint64_t lanes) noexcept;
    std::uint64_t watch(std::uint32_t access, std::uint32_t tile, std::uint64_t lanes);
    std::uint64_t resolve(std::uint32_t access, std::uint32_t tile, std::uint64_t address);
    std::uint64_t evaluate(std::uint32_t detail, std::uint32_t tile, std::uint64_t lanes);
    std::uint64_t meet(std::uint32_t barrier, std::uint32_t tile, std::uint64_t lanes);
    std::uint64_t tick(std::uint32_t block, std::uint32_t tile, std::uint64_t lanes);

    bool may_go_on(ir::SiteId loop, bool may_be_waiting);
    /// Returns how many groups from here on in the row are like this one.
    std::uint64_t find_present_items();
    bool run_phases();

    SharedRun& m_run;
    const Code& m_code;
    const Program& m_program;
    const engine::Launch& m_launch;
    const ir::Range& m_range;
    const std::uint32_t m_tiles;
    findings::Log m_log;
    memory::AddressSpace m_memory; ///< It has no private objects.
    std::vector<ir::native::Region> m_regions;
    std::vector<memory::Bytes> m_local_shadows;
    memory::Bytes m_frame;
    Watcher m_watcher;
    Meetings m_meetings;
    ir::Index m_present_size{}; ///< What `present` was last set for.
    bool m_has_lost_patience = false;
    std::optional<std::pair<ir::Index, support::Clock::time_point>> m_first_tick; ///< With its group.
};

} // namespace ki::native
