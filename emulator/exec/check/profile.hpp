// Counts the work of each site. The code is cut into stretches that an item runs from start to end, and each begins
// with a Count whose detail is its number.
//
// Not counted: what the checkers add, jumps without a condition, and queries, which the front end moves to the start.
#pragma once

#include "exec/check/batch.hpp"
#include "findings/work.hpp"

#include <mutex>

namespace ki::check {

/// What one item does at each site of a stretch. A site that is none comes after the kernel's last.
using Stretch = std::map<std::size_t, findings::Work>;

/// Adds a Count to each straight stretch. It must run before the checkers add their code.
std::vector<Stretch> add_counts(ir::Kernel& kernel);

/// What the threads of a launch share.
struct SharedProfile {
    SharedProfile(const std::vector<Stretch>& all, std::size_t sites) : stretches(all), by_site(sites + 1) {}

    const std::vector<Stretch>& stretches;
    std::mutex mutex;
    std::vector<findings::Work> by_site;
};

/// One thread's counts, which it adds to the launch's in the end.
class Profiler {
public:
    Profiler(SharedProfile& shared, std::uint32_t sub_group_size);
    Profiler(const Profiler&) = delete;
    Profiler& operator=(const Profiler&) = delete;
    ~Profiler();

    void begin_group(std::uint32_t items) { m_items = items; }
    void count(std::uint32_t stretch, std::span<const std::uint32_t> items);
    /// For an access whose address space is known only now.
    void count(const ir::Instruction& instruction, const ir::Access& access, const Batch& batch);

private:
    struct Entries {
        std::uint64_t items = 0;
        std::uint64_t lanes = 0;
    };

    SharedProfile& m_shared;
    std::uint32_t m_sub_group_size;
    std::uint32_t m_items = 0;
    std::vector<Entries> m_entries; ///< By stretch.
    std::vector<findings::Work> m_by_site;
};

} // namespace ki::check
