// Sets of lanes. A lane is a work-item, numbered by its linear local id.
#pragma once

#include "exec/simd/lanes/kernels.hpp"
#include "ir/program.hpp"
#include "ir/range.hpp"

#include <array>
#include <bit>
#include <span>
#include <vector>

namespace ki::simd {

/// Only the words that the group needs are kept up.
using Mask = std::array<std::uint64_t, ir::max_group_size / word_lanes>;

inline bool contains(const Mask& mask, std::uint32_t lane) {
    return ((mask[lane / word_lanes] >> (lane % word_lanes)) & 1U) != 0;
}

inline void toggle(Mask& mask, std::uint32_t lane) {
    mask[lane / word_lanes] ^= std::uint64_t{1} << (lane % word_lanes);
}

/// The bits of one word for the lanes below `end`.
inline std::uint64_t lanes_below(std::uint32_t end, std::uint32_t word) {
    const std::uint32_t first = word * word_lanes;
    if (end <= first) return 0;
    return end - first >= word_lanes ? ~std::uint64_t{0} : (std::uint64_t{1} << (end - first)) - 1;
}

constexpr std::uint32_t whole_blocks(std::uint32_t lanes) {
    return (lanes + block_lanes - 1) / block_lanes * block_lanes;
}

/// What is worked out once about a mask that is not empty.
struct Extent {
    /// The blocks that hold its lanes.
    std::uint32_t begin = 0;
    std::uint32_t end = 0;
    /// A box of local ids around it, which is also a run of consecutive lanes.
    std::array<std::int64_t, 3> corner{};
    std::array<std::int64_t, 3> reach{}; ///< From the corner to the opposite one.
    std::uint32_t box_first = 0;
    std::uint32_t box_lanes = 0;
    std::uint8_t rank = 1; ///< The group has no extent in further dimensions.
    bool fills_box = false;
    bool is_everyone = false;
};

/// The size of the current group, and what follows from it.
class Geometry {
public:
    /// `masked` lanes are no part of everyone. Costs nothing if there are none and the size is unchanged.
    void resize(const ir::Index& size, std::span<const std::uint32_t> masked) {
        if (size[0] != m_size[0] || size[1] != m_size[1] || size[2] != m_size[2] || m_has_masked || !masked.empty())
            rebuild(size, masked);
    }

    const ir::Index& size() const { return m_size; }
    std::uint32_t lanes() const { return m_lanes; }
    std::uint32_t padded_lanes() const { return m_whole.end; }
    std::uint32_t words() const { return m_words; }
    /// Returns the lanes' local ids, in the form that WidthKernels::expand takes.
    const std::uint32_t* ids() const { return m_ids.data(); }
    const Mask& everyone() const { return m_everyone; }
    const Extent& whole() const { return m_whole; }
    const Extent& of_everyone() const { return m_of_everyone; }

    void measure(const Mask& mask, Extent& extent) const;

    bool are_same(const Mask& a, const Mask& b) const {
        std::uint64_t difference = 0;
        for (std::uint32_t word = 0; word < m_words; ++word) difference |= a[word] ^ b[word];
        return difference == 0;
    }

    template <class Visit> void for_each_lane(const Mask& mask, Visit visit) const {
        for (std::uint32_t word = 0; word < m_words; ++word)
            for (std::uint64_t bits = mask[word]; bits != 0; bits &= bits - 1)
                visit((word * word_lanes) + static_cast<std::uint32_t>(std::countr_zero(bits)));
    }

private:
    void rebuild(const ir::Index& size, std::span<const std::uint32_t> masked);

    ir::Index m_size{};
    std::uint32_t m_lanes = 0;
    std::uint32_t m_words = 0;
    std::vector<std::uint32_t> m_ids;
    Mask m_everyone{};
    Extent m_whole;
    Extent m_of_everyone;
    bool m_has_masked = false;
};

} // namespace ki::simd
