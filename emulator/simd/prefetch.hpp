// Fetches what an access will touch next, if it moves by even jumps that the processor would not follow.
#pragma once

#include "simd/lanes/kernels.hpp"

namespace ki::simd {

class Prefetcher {
public:
    /// A smaller buffer stays in the second-level cache.
    static constexpr std::uint64_t min_buffer_size = std::uint64_t{512} << 10U;

    /// For rows of consecutive elements.
    void note(const Rows& rows) {
        constexpr std::uintptr_t line = 64;
        const auto start = reinterpret_cast<std::uintptr_t>(rows.start);
        const std::uintptr_t bytes = rows.length * static_cast<std::uintptr_t>(rows.lane_step);
        const std::uintptr_t jump = start - m_start;
        const bool is_even = jump == m_jump;
        m_start = start;
        m_jump = jump;
        if (!is_even || jump == 0 || (jump <= 2 * bytes && rows.count == 1)) return;
        std::uintptr_t row = start + jump;
        for (std::uint32_t left = rows.count; left > 0; --left, row += static_cast<std::uintptr_t>(rows.row_step))
            for (std::uintptr_t offset = 0; offset < bytes; offset += line)
                // NOLINTNEXTLINE(performance-no-int-to-ptr): it may lie outside the buffer.
                __builtin_prefetch(reinterpret_cast<const void*>(row + offset), 0, 2);
    }

private:
    std::uintptr_t m_start = 0;
    std::uintptr_t m_jump = 0;
};

} // namespace ki::simd
