// Random straight-line kernels of accesses, barriers, atomics, fences and async copies, and a slow oracle for their
// races.
#pragma once

#include <cstdint>
#include <set>
#include <string>
#include <vector>

namespace ki::test {

struct Statement {
    enum class Kind : std::uint8_t {
        Read,
        Write,
        AtomicLoad,
        AtomicStore,
        Exchange,
        Fence,
        Barrier,
        SubGroupBarrier,
        Copy,
        Wait
    };

    Kind kind = Kind::Read;
    unsigned items = 0; ///< A bit for each global id that executes it.
    unsigned array = 0; ///< For a copy, the target.
    unsigned source = 0; ///< For a wait, the copy's statement.
    unsigned size = 4;
    std::uint64_t indices = 0; ///< Four bits for each global id, in units of `size`.
    unsigned flags = 0;
    unsigned order = 0; ///< Relaxed, acquire, release, acq_rel, seq_cst.
    unsigned scope = 0; ///< Sub-group, group, device.

    unsigned offset(unsigned item) const { return size * static_cast<unsigned>((indices >> (4 * item)) & 15U); }
};

struct RaceKernel {
    /// Even arrays are local and odd ones global. The last two are for atomics alone.
    static constexpr unsigned arrays = 10;
    static constexpr unsigned array_bytes = 16;
    static constexpr unsigned sub_group_size = 2;
    /// That of the first statement; each has one.
    static constexpr unsigned first_line = 4;

    explicit RaceKernel(std::uint32_t seed);

    /// Each atomic writes a number of its own, and logs what it has read in the buffer `seen`.
    unsigned number_of(unsigned statement, unsigned item) const { return 1 + (statement * groups * group_size) + item; }
    std::string source() const;
    std::string options() const;

    unsigned groups = 1;
    unsigned group_size = 1;
    std::vector<Statement> statements;
};

struct RacingPair {
    unsigned array;
    /// Statement and global id; a copy counts as the first item of its group.
    std::multiset<std::pair<unsigned, unsigned>> accesses;

    auto operator<=>(const RacingPair&) const = default;
};

/// Gives every access a vector clock, and compares all pairs.
std::set<RacingPair> races_by_vector_clocks(const RaceKernel& generated, const std::vector<std::uint32_t>& seen);

} // namespace ki::test
