// A command of a queue or stream, and its place in the happens-before order of a process.
//
// Commands are laid out in chains, within which each follows the one before. A vector clock has for each chain the
// number of its commands that precede. One in-order queue makes one chain.
#pragma once

#include "session/origin/host_stack.hpp"

#include <memory>

namespace ki::session {

struct VectorClock {
    std::vector<std::uint64_t> ticks;

    std::uint64_t at(std::size_t chain) const { return chain < ticks.size() ? ticks[chain] : 0; }

    void join(const VectorClock& other) {
        if (ticks.size() < other.ticks.size()) ticks.resize(other.ticks.size());
        for (std::size_t chain = 0; chain < other.ticks.size(); ++chain)
            ticks[chain] = std::max(ticks[chain], other.ticks[chain]);
    }
};

struct Command {
    const char* call = "";
    std::string kernel; ///< Empty unless it is a launch.
    std::uint64_t queue = 0; ///< A number that tells queues apart; zero for a call that the host makes at once.
    bool is_recorded = false; ///< It is part of a command buffer.
    HostStack stack;

    VectorClock clock; ///< What precedes it, and once it has started, itself.
    std::size_t chain = 0;
    std::uint64_t tick = 0;

    bool precedes(const VectorClock& later) const { return later.at(chain) >= tick; }
    std::string name() const { return kernel.empty() ? call : "kernel " + kernel; }
};

using CommandRef = std::shared_ptr<const Command>;

} // namespace ki::session
