// What the runtime asks of the code generator, what it gets back, and how it calls that code.
//
// Native code runs a group as *tiles* of consecutive items, one item in each lane of a vector. It has a function for
// each *phase*, which takes every tile from the kernel's start, or from a barrier of the group, to the next such
// barrier. It words no fault. Where anything is amiss it *bails out*, and the launch goes to an interpreter.
//
// Its kernel is bytecode with these differences:
//  - A barrier of the group ends its block, which jumps to a block that has no other way in.
//  - The only queries are LocalId and GroupId. An Argument is the entry `parameter` of Context::inputs.
//  - A Bound has one operand, and bails out if that is false. Declare fills its object with zeros.
//  - There is no Print, Issue, Await, Note or Count, and no opcode of the checkers but their tests.
#pragma once

#include "ir/program.hpp"

namespace ki::ir::native {

inline constexpr unsigned min_lanes = 8;
inline constexpr unsigned max_lanes = 64;
inline constexpr unsigned max_keys = 32;
/// Offsets have 32 bits, and the lanes of one access may lie up to `max_step` before or after the first.
inline constexpr std::uint64_t max_step = std::uint64_t{1} << 26U;
inline constexpr std::uint64_t max_object_size = (std::uint64_t{1} << 31U) - (2 * max_step);
/// Group ids are bounded by this over the group's size, which shows that an id fits an int.
inline constexpr std::uint64_t max_global_size = std::uint64_t{1} << 31U;

enum AccessFlag : std::uint8_t {
    is_watched = 1, ///< Service::Watch comes before it, if a lane is at Context::watched_from or beyond.
    shows_values = 2, ///< That service also gets the values to be stored.
    is_in_bounds = 4, ///< This is proved, so the code does not test it.
    is_clipped = 8, ///< Outside its buffer, a load gives zero and a store is dropped, without bailing out.
};

struct Request {
    Kernel kernel;
    std::vector<std::uint8_t> access_flags;
    std::vector<std::uint32_t> group_size; ///< Of three dimensions.
    std::uint32_t lanes = 0; ///< Of a tile.
    std::uint32_t register_size = 0; ///< In bytes: 64 for AVX-512, and 32 for AVX2.
    std::string features; ///< Beyond those, as LLVM names them.
    bool has_absent_items = false; ///< Some items of a group may not run; see Context::present.

    std::uint32_t items() const { return group_size[0] * group_size[1] * group_size[2]; }
    std::uint32_t tiles() const { return (items() + lanes - 1) / lanes; }
};

/// Machine code that runs at any address, and needs nothing but its Context.
struct Image {
    struct Phase {
        std::uint32_t entry = 0; ///< In `bytes`.
        std::uint32_t barrier = none; ///< The one that it follows.
    };
    std::string bytes;
    std::vector<Phase> phases;
    /// The frame has the private objects, and then the values that live across barriers.
    std::uint64_t private_size = 0;
    std::uint64_t frame_size = 0;
};

/// An object as the code sees it. Its data is aligned to 4 bytes at least.
struct Region {
    std::byte* data = nullptr;
    std::uint64_t size = 0;
    std::uint64_t start = 0;
    std::uint64_t address = 0;
};

/// What the code calls the runtime for. Each returns zero to bail out. `lanes` has a bit for each active one.
enum class Service : std::uint8_t {
    /// Shows the access `detail`. Operand 0 has the offsets as words of 32 bits, and operand 1 the Region if the access
    /// does not name it. The values follow.
    Watch,
    Resolve, ///< Returns the Region in which the access `detail` finds the address `lanes`.
    Evaluate, ///< Computes a pure operation, by evaluate_detail(), into operand 0.
    /// The lanes are at the barrier `detail` of their sub-groups. The operands are the value, which the result
    /// replaces,
    /// the source lane, one word for the lanes that are present, and the arguments.
    Meet,
    Tick, ///< The loop that ends in the block `detail` has been running for a while.
    Count
};

constexpr std::uint32_t evaluate_detail(Op op, Type type) {
    return (static_cast<std::uint32_t>(op) * type_count) + static_cast<std::uint32_t>(type);
}

struct Context {
    using Function = std::uint64_t (*)(Context*, std::uint32_t detail, std::uint32_t tile, std::uint64_t lanes);

    std::array<Function, static_cast<std::size_t>(Service::Count)> services{};
    const void* const* math = nullptr; ///< SLEEF's functions of one register, by evaluate_detail().
    const std::uint64_t* inputs = nullptr;
    const Region* regions = nullptr; ///< By object.
    const std::uint32_t* watched_from = nullptr; ///< An offset for each access.
    Index group{};
    /// A kernel without barriers runs so many groups in a row, and counts them in `group`.
    std::uint64_t groups = 1;

    /// By tile, if items may be absent or may leave before a barrier: the lanes that take part.
    std::array<std::uint64_t, max_group_size / min_lanes> present;
    std::array<std::uint32_t, max_keys> keys; ///< Of the barrier at which the group waits.
    alignas(64) std::array<std::array<std::uint64_t, max_lanes>, max_components + 2> operands;
    /// By item, at a collective of the group. The results replace the values.
    std::array<std::uint64_t, max_group_size> values;
    std::array<std::uint64_t, max_group_size> sources;
};

/// Returns the number of the next phase, or one of the two below.
using PhaseFunction = std::int32_t (*)(Context*, std::byte* frame);
inline constexpr std::int32_t group_is_done = 0;
inline constexpr std::int32_t bailed_out = -1;

} // namespace ki::ir::native
