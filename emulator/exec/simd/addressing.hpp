// Proves a whole access to be in bounds and aligned, in one of two forms. Whatever fails both, faults included, goes
// lane by lane through memory::AddressSpace, which is the reference for these.
#pragma once

#include "exec/simd/affine.hpp"
#include "exec/simd/interpreter.hpp"

#include <cstring>

namespace ki::simd {

/// An access whose offsets are affine over the box of the active lanes.
struct Grid {
    const memory::Region* region = nullptr;
    std::int64_t corner = 0; ///< The offset for the box's first lane.
    std::array<std::int64_t, 3> steps{};
    bool is_uniform = true;
};

/// Moves a sum from an address to an offset, if the access has no object of its own.
inline const memory::Region* find_region(const ir::Access& access, const memory::AddressSpace& memory,
                                         std::uint64_t sum, std::uint64_t& origin) {
    origin = 0;
    if (access.object != ir::none) {
        origin = 0 - memory.region(access.object).start;
        return &memory.region(access.object);
    }
    const ir::ObjectId object = memory.object_at(sum);
    if (object == ir::none) return nullptr;
    origin = memory.region(object).address;
    return &memory.region(object);
}

/// Adds a term whose index is uniform. Returns whether that is within its limit.
inline bool add_uniform(const Register& index, const AccessPlan& plan, std::size_t i, std::uint64_t& sum) {
    const ir::IndexTerm& term = plan.access.terms[i];
    const std::uint64_t value = memory::widened_index(index.base, plan.is_index_wide[i], term);
    sum += value * static_cast<std::uint64_t>(term.scale);
    return memory::is_within_limit(value, term);
}

template <unsigned rank, std::size_t terms>
bool find_grid(const Step& step, Interpreter& interpreter, ir::Op op, Grid& grid) {
    const AccessPlan& plan = *step.access;
    const ir::Access& access = plan.access;
    auto corner = static_cast<std::uint64_t>(access.displacement);
    std::int64_t below = 0;
    std::int64_t above = 0;

#pragma GCC unroll 3
    for (std::size_t i = 0; i != terms; ++i) {
        const Register& index = interpreter[step.operands[i]];
        const ir::IndexTerm& term = access.terms[i];
        if (index.shape == Uniform) {
            if (!add_uniform(index, plan, i, corner)) return false;
            continue;
        }
        Interval interval{};
        // Larger steps or scales could overflow below.
        if (index.shape == Varying || static_cast<std::uint64_t>(term.scale) > 1U << 20U ||
            !(plan.is_index_wide[i]
                  ? find_interval<true, rank>(index, true, interpreter.extent(), interval)
                  : find_interval<false, rank>(index, term.is_signed, interpreter.extent(), interval)) ||
            interval.high - interval.low > std::int64_t{1} << 40U ||
            (term.limit != 0 && (interval.low < 0 || interval.high >= term.limit)))
            return false;
        corner += static_cast<std::uint64_t>(interval.corner) * static_cast<std::uint64_t>(term.scale);
        below += (interval.corner - interval.low) * term.scale;
        above += (interval.high - interval.corner) * term.scale;
        for (unsigned d = 0; d < rank; ++d) grid.steps[d] += index.steps[d] * term.scale;
    }
    std::uint64_t origin = 0;
    grid.region = find_region(access, interpreter.memory(), corner, origin);
    corner -= origin;
    grid.corner = static_cast<std::int64_t>(corner);
    grid.is_uniform = below == 0 && above == 0;
    const auto bits = static_cast<std::uint64_t>(grid.corner | grid.steps[0] | grid.steps[1] | grid.steps[2]);
    return grid.region != nullptr && grid.region->allows(op, access) && (bits & (access.alignment - 1U)) == 0 &&
           grid.region->holds(corner - static_cast<std::uint64_t>(below),
                              static_cast<std::uint64_t>(below + above) + access.size());
}

/// Whether each component lies on a grid in the host's memory too.
inline bool is_regular(const Grid& grid, const ir::Access& access) {
    return !grid.region->is_interleaved() || (grid.is_uniform && access.alignment >= access.component_size);
}

/// The memory of one component, for the lanes of the box or, if that has several planes that lie apart, of its first.
template <unsigned rank = 3> Rows lay_out(const Grid& grid, std::size_t component_offset, const Extent& extent) {
    const memory::Region& region = *grid.region;
    const std::uint64_t offset = static_cast<std::uint64_t>(grid.corner) + component_offset;
    if (region.is_interleaved())
        return {region.data + region.position(offset, extent.box_first), region.item_stride, 0, extent.box_lanes, 1};
    const auto [x, y, z] = grid.steps;
    const std::int64_t length = extent.reach[0] + 1;
    const std::int64_t height = extent.reach[1] + 1;
    if (rank == 1 ||
        ((height == 1 || y == x * length) && (rank == 2 || extent.reach[2] == 0 || z == x * length * height)))
        return {region.data + offset, x, 0, extent.box_lanes, 1};
    return {region.data + offset, x, y, static_cast<std::uint32_t>(length), static_cast<std::uint32_t>(height)};
}

/// If the memory can serve as the lanes of the active blocks: where lane 0 would be. Otherwise null.
inline std::byte* as_lanes(const Rows& rows, const memory::Region& region, std::int64_t size, const Extent& extent) {
    if (rows.lane_step != size || rows.length != extent.box_lanes) return nullptr;
    const std::int64_t zero = (rows.start - region.data) - (size * extent.box_first);
    const bool fits =
        region.is_interleaved() ||
        (zero + (size * extent.begin) >= 0 && static_cast<std::uint64_t>(zero + (size * extent.end)) <= region.size);
    return fits ? region.data + zero : nullptr;
}

/// Whether a store may write back what its idle lanes point to, which is safe in memory that no other thread has.
inline bool may_blend(const AccessPlan& plan, const memory::Region& region) {
    const unsigned size = plan.access.component_size;
    return plan.values.size() == 1 && size >= 4 && plan.access.alignment >= size && region.space != ir::Space::Global;
}

inline std::uint64_t read_scalar(const std::byte* address, unsigned size) {
    const auto read = [address]<class T>(T value) -> std::uint64_t {
        std::memcpy(&value, address, sizeof value);
        return value;
    };
    if (size == 4) return read(std::uint32_t{});
    if (size == 8) return read(std::uint64_t{});
    return size == 1 ? read(std::uint8_t{}) : read(std::uint16_t{});
}

/// For any rank and number of indices. The grid is regular.
bool find_any_grid(const Step& step, Interpreter& interpreter, ir::Op op, Grid& grid);

/// Fills the scratch offsets for the active blocks, all valid. Returns the region, or null if it cannot.
const memory::Region* find_offsets(const Step& step, Interpreter& interpreter, ir::Op op);

struct Scattered {
    std::byte* base;
    const std::uint32_t* offsets;
    std::int64_t own_bytes = 0; ///< As MemoryKernels::scatter takes them.
};

/// The memory of one component, after find_offsets().
Scattered component_at(const memory::Region& region, std::size_t component_offset, Interpreter& interpreter);

memory::Indices lane_indices(const Step& step, Interpreter& interpreter, std::uint32_t lane);

} // namespace ki::simd
