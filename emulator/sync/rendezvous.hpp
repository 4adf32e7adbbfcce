// Where the items of a group meet: at barriers, and at the exit.
//
// The rule is OpenCL's: a barrier that one item executes must be executed by all, in the same iteration of each loop
// around it and with the same flags. Once no item can run, they either all wait at one such barrier or have diverged.
// Not seen: differing iterations of a loop that is entered at two places, which OpenCL leaves to the implementation.
#pragma once

#include "report/log.hpp"

#include <functional>
#include <optional>
#include <span>
#include <vector>

namespace ki::sync {

/// A branch, and the way that an item went there.
struct Decision {
    const ir::Terminator* branch = nullptr;
    bool outcome = false;
};

/// Finds the last branch that two items took together and in different ways, with the second item's outcome.
using PartingFinder = std::function<std::optional<Decision>(std::uint32_t, std::uint32_t)>;

/// Whether an engine has to remember how items went at this branch.
inline bool can_part(const ir::Terminator& branch) { return branch.decides_barrier && branch.site != ir::none; }

class Rendezvous {
public:
    Rendezvous(const ir::Kernel& kernel, std::uint32_t capacity);

    /// All items are running: at the start of a group, or after they met.
    void open(std::uint32_t items);

    /// Each item reports once, in one of these ways. `operands` are the barrier's.
    void wait(std::uint32_t item, const ir::Instruction& barrier, std::span<const std::uint32_t> operands);
    void leave(std::uint32_t item, const ir::Terminator& exit);
    void abandon(std::uint32_t item, ir::SiteId loop);

    bool is_anyone_waiting() const { return m_waiting > 0; }
    bool is_abandoned() const { return m_is_abandoned; }
    /// Whether the items cannot meet any more, whatever the running ones do.
    bool has_diverged() const { return m_waiting > 0 && m_disagrees; }
    bool has_met() const { return m_waiting == m_items && !m_disagrees; }

    /// For when all items have reported and have not met. Notes a divergence or an interruption, if there is one.
    void close(report::Log& log, const PartingFinder& find_parting) const;

private:
    struct Place {
        report::Party::State state = report::Party::State::Running;
        ir::SiteId site = ir::none;
        std::uint32_t barrier = ir::none;
    };

    std::span<const std::uint32_t> operands_of(std::uint32_t item) const;
    bool are_together(std::uint32_t a, std::uint32_t b) const;
    std::vector<report::Party> parties() const;
    report::Cause cause() const;

    const ir::Kernel& m_kernel;
    std::size_t m_stride = 1;
    std::vector<Place> m_places;
    std::vector<std::uint32_t> m_operands;
    std::uint32_t m_items = 0;
    std::uint32_t m_waiting = 0;
    std::uint32_t m_first_waiting = 0;
    bool m_disagrees = false;
    bool m_is_abandoned = false;
};

} // namespace ki::sync
