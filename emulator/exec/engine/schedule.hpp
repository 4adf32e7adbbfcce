// The order of groups and of items, which a seed shuffles. Seed 0 is the order of their ids.
#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>
#include <span>

namespace ki::engine {

/// Mixes the bits of a number. It is written out so that a seed means the same everywhere.
constexpr std::uint64_t mix_bits(std::uint64_t bits) {
    for (int round = 0; round < 3; ++round) bits = (bits ^ (bits >> 29U) ^ 0x51ed270bU) * 0x9e3779b97f4a7c15U;
    return bits ^ (bits >> 32U);
}

/// A random generator that gives the same numbers everywhere.
class Random {
public:
    explicit Random(std::uint64_t seed = 0) : m_state(mix_bits(seed)) {}

    std::uint64_t next() { return mix_bits(++m_state); }
    std::uint64_t below(std::uint64_t end) { return next() % end; }
    void shuffle(std::span<std::uint32_t> items) {
        for (std::size_t count = items.size(); count > 1; --count) std::swap(items[count - 1], items[below(count)]);
    }

private:
    std::uint64_t m_state;
};

struct Schedule {
    /// Groups that may wait for earlier ones are shuffled only within runs of this many, which can all run at once.
    static constexpr std::uint64_t run_of_waiting_groups = 16;

    std::uint64_t seed = 0;
    bool may_groups_wait = false;
    bool is_reversed = false; ///< Only with seed 0.
    /// If not zero, only so many groups run, and none starts until the one before it has ended.
    std::uint64_t serial_groups = 0;

    /// The linear id of the group at a place in the order.
    std::uint64_t group_at(std::uint64_t position, std::uint64_t groups) const {
        if (seed == 0) return is_reversed ? groups - 1 - position : position;
        const std::uint64_t first = may_groups_wait ? position - (position % run_of_waiting_groups) : 0;
        const std::uint64_t count = may_groups_wait ? std::min(run_of_waiting_groups, groups - first) : groups;
        // A Feistel network permutes the numbers of its width; repeating it leads back into the range.
        const unsigned half = (static_cast<unsigned>(std::bit_width(count)) + 1) / 2;
        const std::uint64_t low = (std::uint64_t{1} << half) - 1;
        std::uint64_t index = position - first;
        do {
            for (std::uint64_t round = 0; round < 4; ++round)
                index = ((index & low) << half) |
                        (((index >> half) ^ mix_bits(mix_bits(seed + (round << 56U)) ^ first ^ (index & low))) & low);
        } while (index >= count);
        return first + index;
    }

    Random random_for(std::uint64_t group) const { return Random(mix_bits(seed) + group); }
};

} // namespace ki::engine
