// Remembers the launches of a kernel in which no two groups raced, so that a repeat of one needs no undo log.
//
// That holds only if no data decides where the kernel goes in memory: its branches and the indices of its accesses to
// buffers depend on ids and arguments alone. A launch with the same sizes and those arguments then makes the same
// accesses.
#pragma once

#include "exec/engine/launch.hpp"

#include <mutex>
#include <set>

namespace ki::runtime {

class RaceFreeLaunches {
public:
    explicit RaceFreeLaunches(const ir::Kernel& kernel);

    /// Holds all that decides a launch's accesses. It is empty if data has a part in that, or if buffers overlap.
    using Key = std::vector<std::uint64_t>;
    Key key_of(const engine::Launch& launch) const;

    bool contains(const Key& key) const;
    void add(Key key);

private:
    bool m_depends_on_data = false;
    std::vector<std::size_t> m_deciding_presets;
    mutable std::mutex m_mutex;
    std::set<Key> m_keys;
};

} // namespace ki::runtime
