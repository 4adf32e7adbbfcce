// What a group keeps for each tile: its private objects, and the values that live across barriers.
#pragma once

#include "compiler/codegen/analysis.hpp"

namespace ki::codegen {

class Frame {
public:
    explicit Frame(const Analysis& analysis);

    /// The copies of a private object are interleaved, so that one granule of all lanes is a vector.
    struct Private {
        unsigned granule = 8;
        std::uint64_t size = 0; ///< For one tile; zero if no access names it.
        std::uint64_t offset = 0;
        bool is_on_stack = false; ///< It need not outlast a phase, so LLVM can move it into registers.
    };
    const Private& of_object(ir::ObjectId object) const { return m_objects[object]; }

    /// Each form of a value has an entry for each tile.
    struct Slot {
        std::uint64_t scalars = 0;
        std::uint64_t vectors = 0;
    };
    const Slot& slot_of(ir::ValueId value) const { return m_slots[value]; }
    /// The values that a block which follows a barrier needs from the frame.
    const std::vector<ir::ValueId>& live_at(ir::BlockId block) const { return m_live[block]; }
    /// Whether a value is short arithmetic on ids and presets, which each phase computes anew.
    bool is_recomputed(ir::ValueId value) const { return m_costs[value] <= max_cost; }

    std::uint64_t private_size() const { return m_private_size; }
    std::uint64_t size() const { return m_size; }

private:
    static constexpr unsigned max_cost = 48;

    std::uint64_t allot(std::uint64_t bytes_per_tile);
    void place_objects();
    void find_costs();
    void place_values();

    const Analysis& m_analysis;
    const ir::Kernel& m_kernel;
    std::vector<Private> m_objects;
    std::vector<Slot> m_slots;
    std::vector<std::vector<ir::ValueId>> m_live;
    std::vector<unsigned> m_costs;
    bool m_has_barriers = false;
    std::uint64_t m_private_size = 0;
    std::uint64_t m_size = 0;
};

} // namespace ki::codegen
