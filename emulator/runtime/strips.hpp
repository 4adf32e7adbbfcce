// A kernel that cannot tell one group from another runs in strips, whose size suits the processor: long rows, whose
// registers still fit the first-level cache. Its findings name the groups that the launch asked for.
#pragma once

#include "exec/engine/launch.hpp"

#include <optional>

namespace ki::runtime {

class StripPlan {
public:
    explicit StripPlan(const ir::Kernel& kernel);

    /// Whether a launch would be over before a second thread had woken up.
    bool is_brief(const ir::Range& range) const;
    /// The group size to run with instead, if there is a better one.
    std::optional<ir::Index> size_for(const engine::Launch& launch, unsigned threads) const;

private:
    bool m_sees_groups = false;
    bool m_has_loops = false;
    /// Items may leave a loop at different times, and a strip stays until its last has left.
    bool m_has_uneven_loops = false;
    std::uint64_t m_cost = 0; ///< Of an item, in simple instructions, if there are no loops.
    std::uint64_t m_bytes_per_item = 0;
};

} // namespace ki::runtime
