// Moves lanes to and from memory, and prepares their offsets. `Stored` is an unsigned type of a component's size.
#pragma once

#include "simd/lanes/pure_loops.hpp"

namespace ki::simd::KI_ISA {

template <class Stored> using LaneOf = std::conditional_t<sizeof(Stored) == 8, std::uint64_t, std::uint32_t>;

/// Memory need not be aligned, and is also accessed as other types.
template <class Stored> struct [[gnu::packed, gnu::may_alias]] Cell {
    Stored value;
};

template <class Stored> Stored read(const std::byte* address) {
    return reinterpret_cast<const Cell<Stored>*>(address)->value;
}
template <class Stored, class Lane> void write(std::byte* address, Lane value) {
    reinterpret_cast<Cell<Stored>*>(address)->value = static_cast<Stored>(value);
}

/// Calls `row(first lane, memory, length)` for each row. The usual widths of a group get loops of a constant length.
template <class Row> void for_each_row(const Rows& rows, Row row) {
    const auto all = [row, rows](auto length) {
        std::byte* memory = rows.start;
        const std::size_t end = std::size_t{rows.count} * length;
        for (std::size_t first = 0; first < end; first += length, memory += rows.row_step) row(first, memory, length);
    };
    if (rows.length == 16) all(std::integral_constant<std::size_t, 16>{});
    else if (rows.length == 32) all(std::integral_constant<std::size_t, 32>{});
    else if (rows.length == 8) all(std::integral_constant<std::size_t, 8>{});
    else all(std::size_t{rows.length});
}

template <class Stored> [[gnu::flatten]] void load_rows(void* target, const Rows& rows) {
    auto* const lanes = static_cast<LaneOf<Stored>*>(target);
    const std::int64_t step = rows.lane_step;
    if (step == sizeof(Stored)) {
        for_each_row(rows, [lanes](std::size_t first, const std::byte* memory, std::size_t length) {
#pragma omp simd
            for (std::size_t x = 0; x < length; ++x) lanes[first + x] = read<Stored>(memory + (x * sizeof(Stored)));
        });
    } else if (step == 0) {
        for_each_row(rows, [lanes](std::size_t first, const std::byte* memory, std::size_t length) {
            const Stored value = read<Stored>(memory);
#pragma omp simd
            for (std::size_t x = 0; x < length; ++x) lanes[first + x] = value;
        });
    } else {
        for_each_row(rows, [lanes, step](std::size_t first, const std::byte* memory, std::size_t length) {
#pragma GCC unroll 8
            for (std::size_t x = 0; x < length; ++x, memory += step) lanes[first + x] = read<Stored>(memory);
        });
    }
}

template <class Stored> [[gnu::flatten]] void store_rows(const void* source, const Rows& rows) {
    const auto* const lanes = static_cast<const LaneOf<Stored>*>(source);
    const std::int64_t step = rows.lane_step;
    if (step == sizeof(Stored)) {
        for_each_row(rows, [lanes](std::size_t first, std::byte* memory, std::size_t length) {
#pragma omp simd
            for (std::size_t x = 0; x < length; ++x) write<Stored>(memory + (x * sizeof(Stored)), lanes[first + x]);
        });
    } else {
        for_each_row(rows, [lanes, step](std::size_t first, std::byte* memory, std::size_t length) {
#pragma GCC unroll 8
            for (std::size_t x = 0; x < length; ++x, memory += step) write<Stored>(memory, lanes[first + x]);
        });
    }
}

template <class Stored>
[[gnu::flatten]] void gather(void* target, const std::byte* base, const std::uint32_t* offsets, LaneSet set) {
    for (std::size_t block = set.begin; block < set.end; block += block_lanes)
        if (static_cast<std::uint16_t>(set.words[block / word_lanes] >> (block % word_lanes)) != 0)
            gather_block<Stored>(static_cast<LaneOf<Stored>*>(target) + block, base, offsets + block);
}

template <class Stored>
[[gnu::flatten]] void scatter(const void* source, std::byte* base, const std::uint32_t* offsets, LaneSet set) {
    const auto* const lanes = static_cast<const LaneOf<Stored>*>(source);
    for (std::size_t first = set.begin / word_lanes * word_lanes; first < set.end; first += word_lanes) {
        for (std::uint64_t bits = set.words[first / word_lanes]; bits != 0; bits &= bits - 1) {
            const std::size_t lane = first + static_cast<unsigned>(std::countr_zero(bits));
            write<Stored>(base + offsets[lane], lanes[lane]);
        }
    }
}

template <class Lane>
[[gnu::flatten]] void fill(void* target, std::uint64_t value, std::uint32_t begin, std::uint32_t end) {
    const Batch<Lane> batch(static_cast<Lane>(value));
#pragma GCC unroll 4
    for (std::size_t lane = begin; lane < end; lane += Batch<Lane>::size)
        batch.store_unaligned(static_cast<Lane*>(target) + lane);
}

template <class Lane>
[[gnu::flatten]] void expand(void* target, std::uint64_t base, const std::int64_t* steps, const std::uint32_t* ids,
                             std::uint32_t count) {
    auto* const lanes = static_cast<Lane*>(target);
    const auto start = static_cast<Lane>(base);
    const auto x_step = static_cast<Lane>(steps[0]);
    const auto y_step = static_cast<Lane>(steps[1]);
    const auto z_step = static_cast<Lane>(steps[2]);
    const std::uint32_t* const ys = ids + count;
    const std::uint32_t* const zs = ys + count;
    if (y_step == 0 && z_step == 0) {
#pragma omp simd
        for (std::size_t lane = 0; lane < count; ++lane) lanes[lane] = start + (x_step * ids[lane]);
    } else {
#pragma omp simd
        for (std::size_t lane = 0; lane < count; ++lane)
            lanes[lane] = start + (x_step * ids[lane]) + (y_step * ys[lane]) + (z_step * zs[lane]);
    }
}

template <class Lane>
[[gnu::flatten]] bool to_offsets(std::uint32_t* offsets, const void* source, const IndexWindow& limits, LaneSet set) {
    const auto* const indices = static_cast<const Lane*>(source);
    const IndexWindow window = limits;
    const auto low = static_cast<Lane>(window.low);
    // Each index is read once, so even a race on it cannot lead outside the window.
    Lane any_invalid = 0;
#pragma omp simd reduction(| : any_invalid)
    for (std::size_t lane = set.begin; lane < set.end; ++lane) {
        const Lane distance = indices[lane] - low;
        const Lane clamped = (distance < window.span ? distance : window.span) & ~Lane{window.odd_bits};
        any_invalid |= distance ^ clamped;
        offsets[lane] = (static_cast<std::uint32_t>(clamped) * window.scale) + window.first;
    }
    if (any_invalid == 0) return true;

    std::uint64_t invalid = 0;
    test_lanes<Lane>(
        set.begin, set.end,
        [&](std::size_t block, unsigned offset) {
            const auto distance = Batch<Lane>::load_unaligned(indices + block + offset) - Batch<Lane>(low);
            return (Batch<Lane>(window.span) < distance) ||
                   !((distance & Batch<Lane>(window.odd_bits)) == Batch<Lane>(0));
        },
        [&](std::size_t word, std::uint64_t bits) { invalid |= bits & set.words[word]; });
    return invalid == 0;
}

template <class Lane>
[[gnu::flatten]] void accumulate(std::uint64_t* sums, const void* source, bool is_signed, std::uint64_t scale,
                                 LaneSet set) {
    const auto add = [&]<class Index>(const Index* indices) {
#pragma omp simd
        for (std::size_t lane = set.begin; lane < set.end; ++lane)
            sums[lane] += static_cast<std::uint64_t>(indices[lane]) * scale;
    };
    if (is_signed) add(static_cast<const std::make_signed_t<Lane>*>(source));
    else add(static_cast<const Lane*>(source));
}

[[gnu::flatten]] inline void interleave(std::uint32_t* positions, const std::uint32_t* offsets, std::uint32_t added,
                                        unsigned granule_shift, std::uint32_t granule_stride, LaneSet set) {
    const std::uint32_t within = (1U << granule_shift) - 1;
#pragma omp simd
    for (std::size_t lane = set.begin; lane < set.end; ++lane) {
        const std::uint32_t offset = offsets[lane] + added;
        positions[lane] = (static_cast<std::uint32_t>(lane) << granule_shift) +
                          ((offset >> granule_shift) * granule_stride) + (offset & within);
    }
}

} // namespace ki::simd::KI_ISA
