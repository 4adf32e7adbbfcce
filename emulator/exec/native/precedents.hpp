// Remembers the launches that were checked, as proofs for the fixed steps of later ones (see dependence.hpp).
//
// A fault of fixed steps is the same in each such launch too. If all engines compute the same in spite of it, its
// finding is kept and given again, so that a library with such a fault still runs natively.
#pragma once

#include "exec/native/known_footprint.hpp"
#include "exec/native/program.hpp"
#include "findings/finding.hpp"

namespace ki::native {

struct Precedent {
    std::vector<findings::Finding> findings;
    bool has_run_natively = false;
    /// Of the buffers for which a launch has needed one. Null if it is too scattered to keep.
    std::map<ir::ObjectId, std::shared_ptr<const KnownFootprint>> footprints;
};

class Precedents {
public:
    /// Holds all that the fixed steps depend on.
    using Key = std::vector<std::uint64_t>;
    static Key key_of(const Program& program, const engine::Launch& launch, std::span<const std::uint64_t> inputs);

    /// Null if there is none.
    std::shared_ptr<const Precedent> find(const Key& key) const;
    /// Takes a launch that has run to its end, unless a finding rules that out.
    void add(Key key, Precedent precedent);

private:
    std::map<Key, std::shared_ptr<const Precedent>> m_known;
    std::size_t m_runs = 0; ///< Of all footprints that have been added.
};

} // namespace ki::native
