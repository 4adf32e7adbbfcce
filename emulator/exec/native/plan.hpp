// What is left to check in one launch, once all that can be proved is.
#pragma once

#include "exec/native/precedents.hpp"

namespace ki::native {

/// What the Watcher does for an access.
enum Duty : std::uint8_t {
    checks_races = 1,
    checks_definedness = 2,
    saves_for_undo = 4,
    notes_footprint = 8,
    bails_out = 16, ///< Making the access at all would be a finding.
};

struct Plan {
    struct Object {
        std::uint8_t duties = 0;
        /// Races are looked for in cells of 2^shift bytes. Objects that overlap share theirs.
        unsigned cell_shift = 0;
        std::uint64_t first_cell = 0;
        std::uint64_t defined_size = 0; ///< So many bytes at a buffer's start are defined.
        bool is_local = false;
        bool is_same_in_all_groups = false; ///< So one group proves it for the others.
        /// These allow for the races that the precedent has, and for no others.
        bool is_ordered_by_any_barrier = false;
        bool takes_equal_writes = false;
        bool learns_footprint = false; ///< For the precedent.
        const KnownFootprint* footprint = nullptr; ///< The precedent's, if that stands in for watching.
    };

    Variant variant; ///< Without constants.
    std::vector<std::uint8_t> duties; ///< By access. Of these, those of the object count.
    std::vector<Object> objects;
    std::uint64_t local_cells = 0;
    std::uint64_t global_cells = 0;
    /// By object: whether its contents are needed again if the code bails out. Unless its accesses save them page by
    /// page, what it may write is saved before the launch.
    std::vector<bool> is_restored;
    bool is_sure = false; ///< The code cannot bail out.
};

/// By object: whether a launch reads and writes its memory, so that it cannot simply start again.
std::vector<bool> updated_buffers(const ir::Kernel& kernel, std::span<const memory::Binding> bindings);

struct Situation {
    const engine::Launch& launch;
    ir::Range range; ///< From range_for().
    std::vector<bool> has_undefined; ///< By object, at the start of the launch.
    std::vector<std::uint64_t> inputs;
    std::shared_ptr<const Precedent> precedent;
};

/// Returns nothing if only an interpreter can run the launch.
std::optional<Plan> make_plan(const Program& program, const Situation& situation);

} // namespace ki::native
