// What a profile counts. Each number is a sum over work-items.
#pragma once

#include <array>
#include <cstdint>
#include <string_view>

namespace ki::findings {

struct Work {
    using Bytes = std::array<std::uint64_t, 4>; ///< By ir::Space.

    std::uint64_t instructions = 0;
    /// What `instructions` would be if the idle items of each sub-group that executes them counted too.
    std::uint64_t lanes = 0;
    std::uint64_t barriers = 0; ///< Arrivals, at collectives too.
    Bytes read{};
    Bytes written{};

    double active_share() const { return static_cast<double>(instructions) / static_cast<double>(lanes); }

    void add(const Work& other, std::uint64_t times = 1) {
        instructions += other.instructions * times;
        lanes += other.lanes * times;
        barriers += other.barriers * times;
        for (std::size_t space = 0; space < read.size(); ++space) {
            read[space] += other.read[space] * times;
            written[space] += other.written[space] * times;
        }
    }
};

/// A construct that native code lacks.
struct Obstacle {
    std::uint32_t site = 0;
    std::string_view what;
};

} // namespace ki::findings
