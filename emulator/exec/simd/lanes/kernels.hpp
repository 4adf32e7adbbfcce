// The loops over lanes. They are all of the SIMD engine that depends on the instruction set, and are built once for
// each; everything else calls them through this table.
#pragma once

#include "ir/opcode.hpp"

#include <cstddef>
#include <cstdint>

namespace ki::simd {

/// Lanes are computed in whole blocks, idle ones included.
inline constexpr std::uint32_t block_lanes = 16;
/// A truth value takes one bit per lane, in words.
inline constexpr std::uint32_t word_lanes = 64;

/// Computes the lanes from `begin` up to `end`, both multiples of a block. An operand that the variant takes to be
/// uniform points to a single value.
using PureKernel = void (*)(void* result, const void* a, const void* b, const void* c, std::uint32_t begin,
                            std::uint32_t end);

/// `count` rows of `length` lanes, which is a multiple of a block. The rows of each operand lie so many bytes apart.
struct Tile {
    std::int64_t row_steps[ir::max_arity];
    std::uint32_t length;
    std::uint32_t count;
    /// For a chain of fused multiply-adds, each to the sum before: how many, and the bytes from factor to factor.
    std::uint32_t terms;
    std::int64_t term_steps[2];
};

/// Reads its operands from rows in memory. One that the variant takes to be uniform has a single value in each row.
using TileKernel = void (*)(void* result, const void* a, const void* b, const void* c, const Tile& tile);

struct PureVariants {
    PureKernel by_uniform_operands[1U << ir::max_arity]; ///< Bit i is set if operand i is uniform.
    TileKernel by_uniform_rows[1U << ir::max_arity]; ///< Only for the commonest operations.
};

/// Memory for consecutive lanes: `count` rows of `length` lanes. Steps are in bytes.
struct Rows {
    std::byte* start;
    std::int64_t lane_step;
    std::int64_t row_step;
    std::uint32_t length;
    std::uint32_t count;
};

/// The indices from `low` to `low + span` that have none of `odd_bits` after subtracting `low` are valid.
/// The lowest lies at the offset `first`.
struct IndexWindow {
    std::uint64_t low;
    std::uint32_t span;
    std::uint32_t odd_bits;
    std::uint32_t scale;
    std::uint32_t first;
};

/// The lanes that an access concerns.
struct LaneSet {
    const std::uint64_t* words;
    std::uint32_t begin;
    std::uint32_t end;
};

/// For one size of component. Those of 1 and 2 bytes have 4-byte lanes.
struct MemoryKernels {
    void (*load_rows)(void* lanes, const Rows& rows);
    void (*store_rows)(const void* lanes, const Rows& rows);
    /// Every offset in the blocks of `set` must be valid.
    void (*gather)(void* lanes, const std::byte* base, const std::uint32_t* offsets, LaneSet set);
    /// No other thread has the first `own_bytes` from `base`, so they may be written back unchanged.
    void (*scatter)(const void* lanes, std::byte* base, const std::uint32_t* offsets, LaneSet set,
                    std::int64_t own_bytes);
};

/// For one width of lane.
struct WidthKernels {
    void (*fill)(void* lanes, std::uint64_t value, std::uint32_t begin, std::uint32_t end);
    /// lane = base + steps . local id, where `ids` holds all x, then all y, then all z, for `count` lanes.
    void (*expand)(void* lanes, std::uint64_t base, const std::int64_t* steps, const std::uint32_t* ids,
                   std::uint32_t count);
    /// Turns indices into offsets, an invalid one into some valid offset. Returns whether all in the set are valid.
    bool (*offsets)(std::uint32_t* offsets, const void* indices, const IndexWindow& window, LaneSet set);
    /// sum += index * scale, widening the index by its sign or not.
    void (*accumulate)(std::uint64_t* sums, const void* indices, bool is_signed, std::uint64_t scale, LaneSet set);
};

struct Kernels {
    ir::PureTable<PureVariants> pure;
    MemoryKernels memory[4]; ///< By the logarithm of the size.
    WidthKernels width[2]; ///< Narrow, wide.
    /// By width, and by which factors are uniform in a row. Null without the hardware for it.
    TileKernel chains[2][4];
    /// The positions of `offsets + added` in each lane's own copy of an interleaved memory::Region.
    void (*interleave)(std::uint32_t* positions, const std::uint32_t* offsets, std::uint32_t added,
                       unsigned granule_shift, std::uint32_t granule_stride, LaneSet set);
};

} // namespace ki::simd
