// Finds where two items parted. Each item notes its outcome at the branches that decide a barrier; replaying two such
// histories gives the branch at which the SIMD engine would have split them in lock step.
#pragma once

#include "exec/sync/rendezvous.hpp"

#include <vector>

namespace ki::engine {

/// An item's outcomes since the group last met.
class BranchHistory {
public:
    void clear() { m_outcomes.clear(); }
    void note(bool outcome) {
        if (m_outcomes.size() < max_length) m_outcomes.push_back(outcome);
    }

    /// Both histories begin in the block `start`.
    static std::optional<sync::Decision> parting(const ir::Kernel& kernel, ir::BlockId start,
                                                 const BranchHistory& first, const BranchHistory& second);

private:
    /// A longer history is cut, and the report then names no branch.
    static constexpr std::size_t max_length = std::size_t{1} << 17U;

    std::vector<bool> m_outcomes;
};

} // namespace ki::engine
