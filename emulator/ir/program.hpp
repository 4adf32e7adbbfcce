// The bytecode. This header is its specification, and ir/verify.hpp enforces it.
//
// A kernel describes one work-item, with every call inlined and every vector split into scalars. It is in SSA form,
// with block parameters in place of phi nodes. Its blocks are ordered so that an engine which always runs the
// earliest block that any item waits at keeps a group in lock step:
//
//  1. Every edge goes forward, except that the last block of a loop jumps to the loop's first.
//  2. A loop's blocks are consecutive, loops nest, and a loop is entered at its first block only.
//  3. A value defined in a loop leaves it only as the argument of an edge.
#pragma once

#include "ir/debug_info.hpp"
#include "ir/opcode.hpp"
#include "ir/ordering.hpp"
#include "ir/range.hpp"
#include "ir/rules.hpp"
#include "ir/signature.hpp"

#include <array>
#include <cstdint>
#include <limits>
#include <span>
#include <string>
#include <vector>

namespace ki::ir {

using ValueId = std::uint32_t;
using BlockId = std::uint32_t;
using ObjectId = std::uint32_t;
using SiteId = std::uint32_t;

/// No value, block, object or site.
inline constexpr std::uint32_t none = std::numeric_limits<std::uint32_t>::max();

inline constexpr std::uint32_t max_group_size = 1024;
inline constexpr std::uint8_t max_alignment = 128;
inline constexpr std::uint32_t max_components = 16;
inline constexpr std::uint32_t max_index_terms = 3;
inline constexpr std::uint32_t max_objects = 1U << 18U;

// ---- Source positions

struct SourceFile {
    std::string path;
    std::string text; ///< Empty if a module names a file that is not at hand.
    bool is_listing = false; ///< The instructions of a module that has no lines.

    bool operator==(const SourceFile&) const = default;
};

/// A stretch of one source line, as reached through one chain of calls. Lines and byte columns count from 1.
struct Site {
    std::uint32_t file = 0;
    std::uint32_t line = 0;
    std::uint32_t column = 0;
    std::uint32_t length = 1;
    std::string function;
    SiteId caller = none; ///< The call of `function`; always an earlier site.
};

// ---- Memory

/// An array, a variable that lives in memory, or what a pointer parameter points to.
struct Object {
    std::string name;
    Space space = Space::Private;
    std::uint64_t size = 0; ///< Unused if there is a parameter: the launch gives the size.
    std::uint32_t element_size = 1; ///< The unit in which reports count.
    std::uint32_t parameter = none; ///< A by-value parameter appears as a constant object.
    std::string contents; ///< Of a constant object; zeros follow.
    SiteId declaration = none;
    bool is_image = false;
    std::uint8_t alignment = max_alignment; ///< What the source declares, though each object starts fully aligned.
    bool is_host = false; ///< All of the host's memory, which only the driver adds. Never stored.
};

/// Each object lies in the middle of a window of addresses of its own, so a pointer that strays from its object
/// still names it. No host address falls into a window.
inline constexpr unsigned window_bits = 40;
inline constexpr std::uint64_t first_window = std::uint64_t{1} << 61U;

/// Addresses below this count as null. The object that is the host's memory starts here.
inline constexpr std::uint64_t null_page = std::uint64_t{1} << 16U;

/// A window's number is the object, then two bits for its address space.
constexpr std::uint64_t address_of(ObjectId object, Space space) {
    const std::uint64_t window = (std::uint64_t{object} << 2U) | static_cast<std::uint64_t>(space);
    // Objects also differ in the low 32 bits, which is all that some kernels keep of a difference.
    const std::uint64_t stagger = std::uint64_t{object % 4096} << 16U;
    return first_window + (window << window_bits) + (std::uint64_t{1} << (window_bits - 1)) + stagger;
}

enum class AtomicOp : std::uint8_t {
    Add,
    Sub,
    And,
    Or,
    Xor,
    MinS,
    MinU,
    MaxS,
    MaxU,
    Exchange,
    Load,
    Store,
    FloatAdd,
    FloatMin,
    FloatMax,
    Increment, ///< To zero if the old value is no less than the operand.
    Decrement, ///< To the operand if the old value is zero or greater than that.
    CompareExchange
};
inline constexpr std::array<std::string_view, 18> atomic_names{
    "add",      "sub",  "and",   "or",        "xor",       "min_s",     "min_u",     "max_s",     "max_u",
    "exchange", "load", "store", "float_add", "float_min", "float_max", "increment", "decrement", "compare_exchange"};

struct IndexTerm {
    std::int64_t scale = 1;
    bool is_signed = true; ///< How an I32 index is widened.
    std::uint32_t limit = 0; ///< If not zero, the length of the row or member array that the index must stay in.
};

/// Where a Load, Store or Atomic goes: `displacement` plus each index times its scale, modulo 2^64. That is an offset
/// into `object`, or an address if the object is not known before the run.
struct Access {
    ObjectId object = none;
    std::int64_t displacement = 0;
    std::vector<IndexTerm> terms;
    std::uint8_t component_size = 4; ///< 1, 2, 4 or 8 bytes.
    std::uint8_t components = 1;
    std::uint8_t alignment = 1;
    bool is_volatile = false;
    AtomicOp atomic = AtomicOp::Add;
    Ordering ordering; ///< Of an atomic.
    bool is_async = false; ///< An item's share of the latest async copy.
    bool is_observed = false; ///< A checker may want to see it. Set by check/, and never stored.

    std::uint32_t size() const { return std::uint32_t{component_size} * components; }
};

// ---- Instructions

enum class Query : std::uint8_t {
    GlobalId,
    LocalId,
    GroupId,
    GlobalSize,
    LocalSize,
    EnqueuedLocalSize,
    NumGroups,
    GlobalOffset,
    WorkDim,
    SubGroupSize,
    ProblemSize,
    ProblemGroupSize,
    /// How many items of the group are not masked padding, and how many of those come before this one.
    PresentCount,
    PresentRank,
};
inline constexpr std::array<std::string_view, 14> query_names{
    "global_id",           "local_id",           "group_id",      "global_size", "local_size",
    "enqueued_local_size", "num_groups",         "global_offset", "work_dim",    "sub_group_size",
    "problem_size",        "problem_group_size", "present_count", "present_rank"};

constexpr unsigned dimensions_of(Query query) {
    return query == Query::ProblemSize || query == Query::ProblemGroupSize ? max_rank : 3;
}
constexpr std::uint32_t query_detail(Query query, unsigned dimension) {
    return (static_cast<std::uint32_t>(query) * max_rank) + dimension;
}
constexpr Query query_of(std::uint32_t detail) { return static_cast<Query>(detail / max_rank); }
constexpr unsigned dimension_of(std::uint32_t detail) { return detail % max_rank; }

/// Who has to meet. ActiveItems are those of a sub-group that come to the same place in lock step, however few.
///
/// The last two are CUDA's, and meet wherever they are in the code. A Mask is the lanes that its last argument names,
/// each at a barrier of the same name and mask. Named has a number and a count of items as its last two arguments:
/// whole sub-groups arrive at that number, until there are so many items or, for a count of zero, all.
enum class Scope : std::uint8_t { Group, SubGroup, ActiveItems, Mask, Named };
inline constexpr std::array<std::string_view, 5> scope_names{"group", "sub_group", "active", "mask", "named"};
inline constexpr std::uint32_t named_barriers = 16;

/// A Match gives each item the lanes whose value is its own.
enum class Collective : std::uint8_t { None, Reduce, InclusiveScan, ExclusiveScan, Shuffle, Ballot, Match };
inline constexpr std::array<std::string_view, 7> collective_names{
    "barrier", "reduce", "inclusive_scan", "exclusive_scan", "shuffle", "ballot", "match"};

/// A barrier or collective. Items meet at one only if they agree on the instruction (which implies the calls that led
/// to it) and on its keys: its uniform arguments, and the iteration of each loop around it.
struct Barrier {
    SiteId site = none;
    std::string name; ///< Of the built-in; empty for a barrier.
    Scope scope = Scope::Group;
    std::uint8_t arguments = 0;
    std::vector<std::uint32_t> loops; ///< Outermost first. A number only tells a loop from the others.
    Collective collective = Collective::None;
    Type type = Type::I32;
    Op combine = Op::Add;
    std::uint64_t identity = 0; ///< What an exclusive scan starts with.
    std::uint8_t cluster = 0; ///< If not zero, a reduction is over each so many lanes apart.
    bool is_fence = false; ///< Whether its first argument is flags, and it orders the memory that they name.
    bool is_arrival = false; ///< At a Named barrier: the items go on without waiting for the others.
    /// It carries the definedness of the collective before it, and a shuffle from no item gives `identity`. Set by
    /// check/, and never stored.
    bool is_shadow = false;

    std::size_t keys() const { return arguments + loops.size(); }
};

struct Print {
    std::string format;
    std::vector<std::uint8_t> components; ///< How many operands make up each argument.
};

/// | op      | operands                                   | results                      | detail indexes  |
/// |---------|--------------------------------------------|------------------------------|-----------------|
/// | pure    | see the opcode table                       | one                          | Precondition    |
/// | Query   |                                            | an I64                       | query_detail()  |
/// | Load    | indices                                    | per component; none: unused  | accesses        |
/// | Store   | indices, a value per component             |                              | accesses        |
/// | Atomic  | indices, a value, (the expected value)     | the old value; none: unused  | accesses        |
/// | Fence   | flags (I32)                                |                              | fence_detail()  |
/// | Barrier | keys (I32), (a value, a source lane (I32)) | one, if it is a collective   | barriers        |
/// | Bound   | it holds (Bool), a value, a limit (I64)    |                              | bound_detail()  |
/// | Print   | the components of the arguments            |                              | prints          |
/// | Issue   | an event, the copy's number from 1 (I64)   |                              |                 |
/// | Await   | an event (I64)                             |                              |                 |
/// | Declare |                                            |                              | objects         |
/// | Note    | see ir/debug_info.hpp                      |                              | debug.notes     |
///
/// An async copy is a Barrier, an Issue, and accesses that are `is_async`. It is over once the group has met and an
/// item has made an Await of its event. Declare starts a new life of a private object, in which nothing is written yet.
///
/// The remaining opcodes are added in check/, which describes them, and are never stored.
struct Instruction {
    Op op = Op::Add;
    Type type = Type::I32;
    std::vector<ValueId> results;
    std::vector<ValueId> operands;
    std::uint32_t detail = 0;
    SiteId site = none;
};

struct Edge {
    BlockId target = 0;
    std::vector<ValueId> arguments;
};

struct Terminator {
    /// End is the kernel's closing brace, Return a return statement. A Case is a Branch that came from a switch.
    enum class Kind : std::uint8_t { End, Return, Unreachable, Jump, Branch, Case };
    Kind kind = Kind::End;
    ValueId condition = none;
    std::vector<Edge> edges; ///< For true, then for false.
    SiteId site = none;
    /// Whether the outcome can change which barrier an item comes to next.
    bool decides_barrier = false;
    /// If it cannot: the first block that both outcomes lead to, or none if that is the kernel's end.
    BlockId rejoin = none;

    bool is_conditional() const { return kind == Kind::Branch || kind == Kind::Case; }
};

struct Block {
    std::vector<ValueId> parameters;
    std::vector<Instruction> instructions;
    Terminator terminator;
};

/// A value that is the same for a whole launch, and set before it.
struct Preset {
    /// Unwritten stands for a variable that nothing was stored to; it reads as zero.
    enum class Kind : std::uint8_t { Constant, Argument, Extent, Unwritten };
    Kind kind = Kind::Constant;
    ValueId value = none;
    std::uint64_t bits = 0;
    /// An Argument is `size` bytes at `offset` of a by-value parameter, or a pointer parameter's address.
    /// An Extent is number `offset` of a view or image. Unwritten is `size` bytes of the variable `parameter`.
    std::uint32_t parameter = 0;
    std::uint32_t offset = 0;
    std::uint8_t size = 0;
};

/// One that lives in registers, and may be read before it is written.
struct Variable {
    std::string name; ///< Empty for a temporary.
    SiteId declaration = none;
    bool is_scalar = false; ///< No struct, array or vector, and so without padding or unused parts.
};

struct Kernel {
    std::string name;
    std::string symbol; ///< What a host asks for; in a module, the name may be mangled in it.
    std::vector<Parameter> parameters;
    std::array<std::uint32_t, 3> required_group_size{}; ///< Zeros if there is no requirement.
    std::uint32_t required_sub_group_size = 0;
    std::uint32_t group_size_limit = max_group_size;
    SyncRules sync;
    /// It has atomic loads or stores that are wider than the engines' own, and which another thread could tear.
    bool needs_one_thread = false;
    std::string attributes; ///< Those of OpenCL C, as the source has them.
    std::string equal_to; ///< The built-in that it claims to compute, as tensors/claim.hpp describes. Mostly empty.
    /// Why the kernel cannot run, if so. It then has no code.
    std::string refusal;

    std::vector<Type> value_types;
    std::vector<Preset> presets;
    std::vector<Block> blocks;
    std::vector<Object> objects;
    std::vector<Variable> variables;
    std::vector<Access> accesses;
    std::vector<Barrier> barriers;
    std::vector<Print> prints;
    std::vector<Site> sites;
    DebugInfo debug;

    /// Returns the parameters that the source declares, without the members and variables that follow them.
    std::span<const Parameter> declared_parameters() const;
};

struct Program {
    std::vector<SourceFile> files;
    std::vector<Kernel> kernels;
    /// The blocks that kernels enqueue, by their number. The first parameter of each has what it captures.
    std::vector<Kernel> blocks;
};

/// "kernel void sum(global int *out, int n)"
std::string signature(const Kernel& kernel);

static_assert(count_opcodes(is_access) == 3, "the code for accesses tells Load, Store and Atomic apart by name");

/// Whether an access may change memory.
inline bool writes(Op op, const Access& access) {
    return op == Op::Store || (op == Op::Atomic && access.atomic != AtomicOp::Load);
}

/// The kind of an access is the sum of those that hold.
inline constexpr unsigned writing_access = 1;
inline constexpr unsigned atomic_access = 2;
inline constexpr unsigned access_kinds = 4;

inline unsigned access_kind(Op op, const Access& access) {
    return (writes(op, access) ? writing_access : 0) | (op == Op::Atomic ? atomic_access : 0);
}

/// Returns a bit for each kind of access that the code has. The last entry is for those whose object is not known.
std::vector<unsigned> access_kinds_by_parameter(const Kernel& kernel);

} // namespace ki::ir
