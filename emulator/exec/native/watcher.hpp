// Does the duties of the accesses that native code shows to it.
#pragma once

#include "exec/check/uninit/definedness.hpp"
#include "exec/memory/undo_log.hpp"
#include "exec/native/owners.hpp"
#include "exec/native/plan.hpp"

namespace ki::native {

/// What the threads of a native run share.
struct SharedRun {
    const Program& program;
    const Situation& situation;
    const Plan& plan;
    check::BufferDefinedness* definedness = nullptr;
    memory::UndoLog* undo = nullptr;
    std::vector<check::Footprint*> footprints; ///< By object; null for one that has none.
    memory::Bytes touched_cells{GroupCells::shared_size(plan.global_cells)};
    std::atomic<bool> has_bailed_out = false;
};

class Watcher {
public:
    explicit Watcher(const SharedRun& run);

    GroupClock& clock() { return m_clock; }
    /// For ir::native::Context.
    const std::uint32_t* watched_from() const { return m_watched_from.data(); }

    void begin_group();
    void pass_barrier();
    /// These return false if the code has to bail out.
    bool end_group();
    bool watch(const ir::native::Context& context, std::uint32_t access, ir::ObjectId object, std::uint32_t tile,
               std::uint64_t lanes);

private:
    /// Consecutive bytes of one access, in each of its lanes.
    struct Part {
        const ir::native::Context& context;
        ir::ObjectId object;
        const ir::Access& access;
        ir::Op op;
        unsigned duties;
        const std::uint32_t* offsets;
        std::uint32_t tile;
        std::uint64_t lanes;
        std::uint32_t begin = 0;
        std::uint32_t size = 0;

        /// Calls `visit(offset, size)` for each stretch that neighbouring lanes cover, while it returns true.
        template <class Visit> bool all_stretches(Visit visit) const;
        template <class Visit> bool all_cells(const Plan::Object& plan, Visit visit) const;
    };

    /// A local object, and those of its accesses that are watched only for definedness.
    struct Prefix {
        std::vector<std::uint32_t> accesses;
        std::uint64_t cells = 0; ///< So many at its start are defined.
    };

    void skip_defined(std::uint32_t access, std::uint64_t defined_size);
    bool watch_local(const Part& part);
    bool write_equal_values(const Part& part, const Order& order);
    bool watch_buffer(const Part& part);
    bool check_definedness(const Part& part) const;

    const SharedRun& m_run;
    GroupClock m_clock;
    std::vector<std::uint32_t> m_watched_from;
    std::map<ir::ObjectId, Prefix> m_prefixes;
    bool m_has_ended_a_group = false;
    std::vector<Cell> m_local_cells;
    std::vector<std::uint8_t> m_local_bytes; ///< By cell, for the objects that take equal writes.
    GroupCells m_global_cells;
};

} // namespace ki::native
