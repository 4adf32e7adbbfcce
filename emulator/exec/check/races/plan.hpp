// Which accesses can take part in a race at all, and which means of ordering them a kernel has.
#pragma once

#include "exec/memory/address_space.hpp"
#include "ir/program.hpp"

#include <bitset>

namespace ki::check {

/// OpenCL orders local memory, global memory and images apart: there is a happens-before relation for each.
enum Relation : std::uint8_t { local_relation, global_relation, image_relation };
inline constexpr std::size_t relation_count = 3;
/// These two can be ordered by atomics as well as by barriers.
inline constexpr std::array relations{local_relation, global_relation};

constexpr Relation relation_of(ir::Space space) { return space == ir::Space::Local ? local_relation : global_relation; }
constexpr std::uint32_t flag_of(Relation relation) {
    return relation == local_relation ? ir::local_fence : ir::global_fence;
}

/// The kinds of synchronisation that a kernel uses.
struct SyncFeatures {
    std::bitset<ir::memory_scope_names.size()> scopes; ///< Of the kernel's acquires and releases.
    std::array<bool, relation_count>
        has_atomic_order{}; ///< By relation: whether atomics can order accesses that are watched.
    bool has_fences = false;
    bool has_sub_group_barriers = false;
};

class RacePlan {
public:
    /// Marks as observed the accesses that a launch may have to watch.
    explicit RacePlan(ir::Kernel& kernel);

    struct ForLaunch {
        /// An access is watched if it and its object are.
        std::vector<bool> accesses;
        std::vector<bool> objects;
        SyncFeatures sync;
        std::vector<bool> written_buffers; ///< By object: whether the launch may change its bytes.
        bool may_groups_race = false;
    };
    /// Watches the buffers that the kernel can write, and those that overlap one.
    ForLaunch for_launch(std::span<const memory::Binding> bindings, bool has_weak_memory) const;

    /// The kinds of access that are made to an object.
    struct Uses {
        bool writes = false;
        bool is_unprotected = false; ///< Not all are atomics that reach everyone who shares the object.

        void add(const Uses& other);
        bool may_race() const { return writes && is_unprotected; }
    };

private:
    void note_sync_features(const ir::Instruction& instruction);
    void watch_local_accesses();

    const ir::Kernel& m_kernel;
    std::vector<bool> m_accesses;
    std::vector<Uses> m_uses; ///< By object.
    Uses m_uses_of_any; ///< Through pointers whose object is not known.
    SyncFeatures m_sync;
    bool m_has_atomics = false;
    bool m_has_partial_barriers = false; ///< They may order some items of a sub-group or group, and not the others.
    bool m_acquires = false;
    bool m_releases = false;
    bool m_has_atomics_beside_local_accesses = false;
};

} // namespace ki::check
