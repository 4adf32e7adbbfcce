// A trace is what one group did, less all that every group does alike.
//
// Most of a kernel's bookkeeping depends only on the local id and the arguments: its loop counters, the branches that
// pick lanes, the indices into local memory and their bounds. Such values are called fixed, and the others live. While
// a group runs, the recorder writes down only the steps on live values, with the fixed ones worked in. Later groups
// play that straight list.
//
// Where a live value decides a branch, the trace holds a checkpoint with all that was left out, from which the
// plan's own steps can go on. So a group that goes another way loses nothing.
#pragma once

#include "exec/simd/flow.hpp"
#include "exec/simd/registers.hpp"

#include <deque>
#include <memory_resource>

namespace ki::simd {

/// A pure operation whose operands have known shapes.
struct VectorOp {
    PureKernel kernel = nullptr;
    TileKernel tile_kernel = nullptr;
    TileKernel chain_kernel = nullptr; ///< If it adds a product of memory to lanes.
    /// Each says where to find the address of the lanes: in a register, or in the members below.
    void* const* target = nullptr;
    std::array<const void* const*, ir::max_arity> sources{};
    void* own_target = nullptr;
    std::array<const void*, ir::max_arity> own_sources{};
    std::uint32_t begin = 0;
    std::uint32_t end = 0;
    Tile tile{};
};

/// The memory of one component of an access with fixed indices, which is known to be valid.
struct Route {
    enum class Kind : std::uint8_t { Scalar, InPlace, Rows, Blended, Scattered };
    Kind kind = Kind::Rows;
    std::uint8_t size = 0; ///< Of the component.
    const MemoryKernels* kernels = nullptr;
    Rows rows{}; ///< If scattered, only the start is used.
    std::byte* lanes = nullptr; ///< If the memory can serve as lanes.
    const std::uint32_t* offsets = nullptr;
    std::int64_t own_bytes = 0; ///< As MemoryKernels::scatter takes them.
    const Selection* selection = nullptr;
};

struct Merge {
    ir::SlotClass kind = ir::SlotClass::Narrow;
    const Selection* selection = nullptr;
};

struct Checkpoint {
    const Step* step = nullptr; ///< Of the plan.
    Flow flow;
    std::vector<std::pair<ir::SlotId, const Register*>> values; ///< The fixed ones.
    const Step* rejoin = nullptr; ///< Of a detour: where the trace takes over again.
};

struct Trace {
    std::vector<Step> steps;
    std::deque<Checkpoint> checkpoints;
    std::pmr::monotonic_buffer_resource storage; ///< For all else that the steps point to.
};

/// Whether computing lanes from `source` into `target` could overwrite one before it is read.
inline bool overtakes(const void* target, const void* source, std::size_t bytes) {
    const auto distance = reinterpret_cast<std::uintptr_t>(source) - reinterpret_cast<std::uintptr_t>(target);
    return distance != 0 && distance + bytes - 1 < (2 * bytes) - 1;
}

/// The steps that only traces have.
namespace play {

const Step* select(const Step* step, Interpreter& interpreter);
const Step* vector_op(const Step* step, Interpreter& interpreter);
const Step* vector_op_tile(const Step* step, Interpreter& interpreter);
const Step* fill(const Step* step, Interpreter& interpreter);
const Step* move(const Step* step, Interpreter& interpreter);
const Step* merge(const Step* step, Interpreter& interpreter);
/// Comes before a pure step and the store of its result, and has the first write to memory if it can.
const Step* aim(const Step* step, Interpreter& interpreter);
Handler load(const Route& route);
Handler store(const Route& route);
/// Stores those lanes of the route for which the second operand is `truth`.
Handler store_where(bool truth);
/// Goes on if the active lanes all find the condition to be `truth`, and otherwise leaves.
Handler guard(bool truth);
/// Lets the plan run a branch on which the lanes differ, up to where they rejoin.
const Step* detour(const Step* step, Interpreter& interpreter);
const Step* leave(const Step* step, Interpreter& interpreter);
const Step* end(const Step* step, Interpreter& interpreter);

} // namespace play
} // namespace ki::simd
