// Moves lanes to and from memory, and prepares their offsets. `Stored` is an unsigned type of a component's size.
#pragma once

#include "exec/simd/lanes/pure_loops.hpp"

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

/// Whether the columns are consecutive in memory, and can be moved in squares of four words by four.
template <class Stored> bool is_transposed(const Rows& rows) {
    return sizeof(Stored) == 4 && rows.row_step == 4 && (rows.length | rows.count) % 4 == 0;
}

/// The source has `height` rows of `width` words. Steps are from row to row, in bytes.
inline void transpose(std::byte* to, std::int64_t to_step, const std::byte* from, std::int64_t from_step,
                      std::int64_t height, std::int64_t width) {
    using Four [[gnu::vector_size(16)]] = std::uint32_t;
    const auto low = [](Four a, Four b) { return __builtin_shufflevector(a, b, 0, 4, 1, 5); };
    const auto high = [](Four a, Four b) { return __builtin_shufflevector(a, b, 2, 6, 3, 7); };
    for (std::int64_t y = 0; y < height; y += 4) {
        for (std::int64_t x = 0; x < width; x += 4) {
            const auto row = [&](std::int64_t i) {
                Four words;
                std::memcpy(&words, from + ((y + i) * from_step) + (4 * x), sizeof words);
                return words;
            };
            const auto put = [&](std::int64_t i, Four words) {
                std::memcpy(to + ((x + i) * to_step) + (4 * y), &words, sizeof words);
            };
            const Four left_even = low(row(0), row(2));
            const Four left_odd = low(row(1), row(3));
            const Four right_even = high(row(0), row(2));
            const Four right_odd = high(row(1), row(3));
            put(0, low(left_even, left_odd));
            put(1, high(left_even, left_odd));
            put(2, low(right_even, right_odd));
            put(3, high(right_even, right_odd));
        }
    }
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
    } else if (is_transposed<Stored>(rows)) {
        transpose(static_cast<std::byte*>(target), 4 * std::int64_t{rows.length}, rows.start, step, rows.length,
                  rows.count);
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
    } else if (is_transposed<Stored>(rows) && std::abs(step) >= 4 * std::int64_t{rows.count}) {
        transpose(rows.start, step, static_cast<const std::byte*>(source), 4 * std::int64_t{rows.length}, rows.count,
                  rows.length);
    } else {
        for_each_row(rows, [lanes, step](std::size_t first, std::byte* memory, std::size_t length) {
#pragma GCC unroll 8
            for (std::size_t x = 0; x < length; ++x, memory += step) write<Stored>(memory, lanes[first + x]);
        });
    }
}

inline std::uint16_t active_in(LaneSet set, std::size_t block) {
    return static_cast<std::uint16_t>(set.words[block / word_lanes] >> (block % word_lanes));
}

/// Whether the `active` lanes of a block are consecutive in memory. If so, `start` is where its first lane would be.
template <class Stored> bool find_run(const std::uint32_t* offsets, std::uint16_t active, std::int64_t& start) {
    using Offsets = Vector<std::uint32_t>;
    constexpr auto distances = [] {
        std::array<std::uint32_t, block_lanes> all{};
        for (unsigned lane = 0; lane < block_lanes; ++lane) all[lane] = lane * sizeof(Stored);
        return all;
    }();
    if (!has_masked_moves || sizeof(Stored) < 4) return false;
    const auto first = static_cast<unsigned>(std::countr_zero(active));
    start = std::int64_t{offsets[first]} - (first * std::int64_t{sizeof(Stored)});
    std::uint64_t fitting = 0;
#pragma GCC unroll 4
    for (unsigned lane = 0; lane < block_lanes; lane += Offsets::size)
        fitting |=
            to_bits<std::uint32_t>(Offsets::load_unaligned(offsets + lane) ==
                                   Offsets::load_unaligned(distances.data() + lane) + static_cast<std::uint32_t>(start))
            << lane;
    return (active & ~fitting) == 0;
}

template <class Lane> void blend_block(std::byte* memory, const Lane* lanes, std::uint16_t active) {
#pragma GCC unroll 4
    for (unsigned first = 0; first < block_lanes; first += Vector<Lane>::size) {
        auto* const target = reinterpret_cast<Lane*>(memory) + first;
        select(from_bits<Lane>(active, first), Vector<Lane>::load_unaligned(lanes + first),
               Vector<Lane>::load_unaligned(target))
            .store_unaligned(target);
    }
}

/// Indices that no shape describes are often consecutive all the same. After so many blocks that are not, none is
/// tried.
inline constexpr unsigned max_misses = 3;

template <class Stored>
[[gnu::flatten]] void gather(void* target, const std::byte* base, const std::uint32_t* offsets, LaneSet set) {
    unsigned misses = 0;
    for (std::size_t block = set.begin; block < set.end; block += block_lanes) {
        const std::uint16_t active = active_in(set, block);
        if (active == 0) continue;
        LaneOf<Stored>* const lanes = static_cast<LaneOf<Stored>*>(target) + block;
        std::int64_t start = 0;
        const bool is_run = misses < max_misses && find_run<Stored>(offsets + block, active, start);
        misses = is_run ? 0 : misses + 1;
        if (is_run) move_masked<LaneOf<Stored>, true>(reinterpret_cast<std::byte*>(lanes), base + start, active);
        else gather_block<Stored>(lanes, base, offsets + block);
    }
}

template <class Stored>
[[gnu::flatten]] void scatter(const void* source, std::byte* base, const std::uint32_t* offsets, LaneSet set,
                              std::int64_t own_bytes) {
    const auto* const lanes = static_cast<const LaneOf<Stored>*>(source);
    std::size_t block = set.begin;
    for (std::int64_t start = 0; block < set.end; block += block_lanes) {
        const std::uint16_t active = active_in(set, block);
        if (active == 0) continue;
        if (!find_run<Stored>(offsets + block, active, start)) break;
        if (!has_quick_masked_stores && start >= 0 && start + std::int64_t{block_lanes * sizeof(Stored)} <= own_bytes)
            blend_block(base + start, lanes + block, active);
        else
            move_masked<LaneOf<Stored>, false>(base + start, reinterpret_cast<const std::byte*>(lanes + block), active);
    }
    for (; block < set.end; block = (block | (word_lanes - 1)) + 1) {
        for (std::uint64_t bits = set.words[block / word_lanes] >> (block % word_lanes); bits != 0; bits &= bits - 1) {
            const std::size_t lane = block + static_cast<unsigned>(std::countr_zero(bits));
            write<Stored>(base + offsets[lane], lanes[lane]);
        }
    }
}

template <class Lane>
[[gnu::flatten]] void fill(void* target, std::uint64_t value, std::uint32_t begin, std::uint32_t end) {
    const Vector<Lane> batch(static_cast<Lane>(value));
#pragma GCC unroll 4
    for (std::size_t lane = begin; lane < end; lane += Vector<Lane>::size)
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
            const auto distance = Vector<Lane>::load_unaligned(indices + block + offset) - Vector<Lane>(low);
            return (Vector<Lane>(window.span) < distance) ||
                   !((distance & Vector<Lane>(window.odd_bits)) == Vector<Lane>(0));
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
