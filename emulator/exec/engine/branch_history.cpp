#include "exec/engine/branch_history.hpp"

#include <algorithm>

namespace ki::engine {
namespace {

class Walker {
public:
    Walker(const ir::Kernel& kernel, ir::BlockId start, const std::vector<bool>& outcomes)
        : m_kernel(kernel), m_outcomes(outcomes), m_block(start) {}

    ir::BlockId block() const { return m_block; }
    bool outcome() const { return m_outcomes[m_next - 1]; }

    /// Goes to the next block, and returns false if the history does not say which that is.
    bool advance() {
        const ir::Terminator& terminator = m_kernel.blocks[m_block].terminator;
        if (terminator.is_conditional() && terminator.decides_barrier) {
            if (m_next == m_outcomes.size()) return false;
            m_block = terminator.edges[m_outcomes[m_next++] ? 0 : 1].target;
            m_undecided_steps = 0;
            return true;
        }
        if (terminator.edges.empty()) return false;
        m_block = terminator.is_conditional() ? terminator.rejoin : terminator.edges[0].target;
        return m_block != ir::none && ++m_undecided_steps <= m_kernel.blocks.size();
    }

private:
    const ir::Kernel& m_kernel;
    const std::vector<bool>& m_outcomes;
    ir::BlockId m_block;
    std::size_t m_next = 0;
    std::size_t m_undecided_steps = 0;
};

} // namespace

std::optional<sync::Decision> BranchHistory::parting(const ir::Kernel& kernel, ir::BlockId start,
                                                     const BranchHistory& first, const BranchHistory& second) {
    if (std::min(first.m_outcomes.size(), second.m_outcomes.size()) == max_length) return std::nullopt;
    Walker a(kernel, start, first.m_outcomes);
    Walker b(kernel, start, second.m_outcomes);
    std::optional<sync::Decision> last;
    for (;;) {
        const ir::Terminator& branch = kernel.blocks[a.block()].terminator;
        if (a.block() != b.block()) {
            if (!(a.block() < b.block() ? a : b).advance()) return last;
        } else if (!a.advance() || !b.advance()) {
            return last;
        } else if (a.block() != b.block() && sync::can_part(branch)) {
            last = {&branch, b.outcome()};
        }
    }
}

} // namespace ki::engine
