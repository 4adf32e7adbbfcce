#include "exec/simd/mask.hpp"

namespace ki::simd {

void Geometry::rebuild(const ir::Index& size, std::span<const std::uint32_t> masked) {
    m_size = size;
    m_lanes = static_cast<std::uint32_t>(ir::volume(size));
    m_words = (m_lanes + word_lanes - 1) / word_lanes;
    const std::size_t padded = whole_blocks(m_lanes);
    m_ids.assign(3 * padded, 0);
    std::size_t lane = 0;
    for (std::uint32_t z = 0; z < size[2]; ++z) {
        for (std::uint32_t y = 0; y < size[1]; ++y) {
            for (std::uint32_t x = 0; x < size[0]; ++x, ++lane) {
                m_ids[lane] = x;
                m_ids[padded + lane] = y;
                m_ids[(2 * padded) + lane] = z;
            }
        }
    }
    for (std::uint32_t word = 0; word < m_everyone.size(); ++word) m_everyone[word] = lanes_below(m_lanes, word);
    m_whole = {.end = whole_blocks(m_lanes), .box_lanes = m_lanes, .fills_box = true, .is_everyone = true};
    for (std::uint8_t d = 0; d < 3; ++d) {
        m_whole.reach[d] = static_cast<std::int64_t>(size[d]) - 1;
        if (size[d] > 1) m_whole.rank = d + 1;
    }
    m_of_everyone = m_whole;
    Mask present = m_everyone;
    for (const std::uint32_t item : masked) toggle(present, item);
    measure(present, m_of_everyone);
    m_of_everyone.is_everyone = true;
    m_everyone = present;
    m_has_masked = !masked.empty();
}

void Geometry::measure(const Mask& mask, Extent& extent) const {
    std::uint64_t missing = 0;
    for (std::uint32_t word = 0; word < m_words; ++word) missing |= mask[word] ^ m_everyone[word];
    if (missing == 0) {
        extent = m_of_everyone;
        return;
    }
    std::uint32_t low_word = 0;
    std::uint32_t high_word = m_words - 1;
    while (mask[low_word] == 0) ++low_word;
    while (mask[high_word] == 0) --high_word;
    std::uint32_t first = (low_word * word_lanes) + static_cast<std::uint32_t>(std::countr_zero(mask[low_word]));
    std::uint32_t end = (high_word * word_lanes) + static_cast<std::uint32_t>(std::bit_width(mask[high_word]));
    extent.begin = first / block_lanes * block_lanes;
    extent.end = whole_blocks(end);
    extent.is_everyone = false;
    extent.rank = m_whole.rank;

    if (m_whole.rank == 1) {
        extent.corner = {first, 0, 0};
        extent.reach = {end - first - 1, 0, 0};
    } else {
        // Once the first and last lane differ in a dimension, the box takes all of the faster ones.
        const std::size_t padded = m_whole.end;
        bool is_open = false;
        std::int64_t box_first = 0;
        std::int64_t box_lanes = 1;
        for (std::size_t d = 3; d-- > 0;) {
            extent.corner[d] = is_open ? 0 : m_ids[(d * padded) + first];
            extent.reach[d] = is_open ? m_whole.reach[d] : m_ids[(d * padded) + end - 1] - extent.corner[d];
            is_open |= extent.reach[d] != 0;
            box_first = (box_first * (m_whole.reach[d] + 1)) + extent.corner[d];
            box_lanes *= extent.reach[d] + 1;
        }
        first = static_cast<std::uint32_t>(box_first);
        end = static_cast<std::uint32_t>(box_first + box_lanes);
    }
    extent.box_first = first;
    extent.box_lanes = end - first;
    extent.fills_box = true;
    for (std::uint32_t word = first / word_lanes; word * word_lanes < end && extent.fills_box; ++word)
        extent.fills_box = mask[word] == (lanes_below(end, word) & ~lanes_below(first, word));
}

} // namespace ki::simd
