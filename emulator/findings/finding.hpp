// What the checkers found, as records. report/wording.hpp puts them into words.
#pragma once

#include "findings/kind.hpp"
#include "ir/program.hpp"

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <variant>
#include <vector>

namespace ki::findings {

/// Linear local ids, ascending.
using Items = std::vector<std::uint32_t>;

struct BadAccess {
    enum class Fault : std::uint8_t {
        OutOfBounds,
        Subscript,
        /// These four have no object. The last two have the size of an allocation of the driver, and an offset in it.
        NoObject,
        HostMemory, ///< The host has passed an address that the device cannot reach.
        Freed,
        Unannounced,
        Misaligned,
        Underaligned, ///< The object is declared with less alignment than the access needs.
        ReadOnly,
        PromisedReadOnly,
        PromisedWriteOnly
    };
    Fault fault = Fault::OutOfBounds;
    ir::Op op = ir::Op::Load;
    ir::SiteId site = ir::none;
    std::uint32_t size = 0;
    std::uint32_t alignment = 1;
    ir::ObjectId object = ir::none;
    std::uint64_t object_size = 0;
    std::int64_t offset = 0; ///< The address, if there is no object.
    /// Of a subscript that leaves a row or member within the object.
    std::int64_t subscript = 0;
    std::uint32_t limit = 0;
};

/// The items of a group that are in one place.
struct Party {
    /// Padding items left at once; masked ones are in no party.
    enum class State : std::uint8_t { Waiting, Returned, Ended, Running, Padding, Masked };
    State state = State::Running;
    ir::SiteId site = ir::none;
    /// Of a waiting party. Iterations count from 1, outermost loop first.
    const ir::Barrier* barrier = nullptr;
    std::vector<std::uint32_t> arguments;
    std::vector<std::uint32_t> iterations;
    Items items;
    /// Of one that has left: what the first item to print has printed since the group last met.
    std::string printed;
    std::uint32_t printer = 0;
};

/// The last branch that `items` took together with the first party, and where they went the other way.
struct Parting {
    ir::SiteId site = ir::none;
    bool is_switch = false;
    bool outcome = false; ///< For `items`.
    Items items;
};

struct Divergence {
    std::vector<Party> parties; ///< The first one waits at a barrier.
    std::vector<Parting> partings;
};

/// One item has broken a rule of ir/rules.def, which says what the value and the limit are.
struct ItemFault {
    ir::Rule rule = ir::Rule::Index;
    ir::SiteId site = ir::none;
    ir::ObjectId object = ir::none;
    std::int64_t value = 0;
    std::uint64_t limit = 0;
};

/// Who makes an access: an item plainly, an async copy, or an item by an atomic of some ir::MemoryScope.
enum class Agent : std::uint8_t { Item, Copy, ItemAtomic, SubGroupAtomic, GroupAtomic, DeviceAtomic };

struct Race {
    struct Side {
        ir::SiteId site = ir::none;
        Agent agent = Agent::Item;
        bool is_write = false;
        std::uint64_t group = 0;
        std::uint32_t item = 0;
        std::uint32_t time = 0; ///< On its group's clock in the race checker.
    };

    std::array<Side, 2> sides; ///< The first is a write.
    ir::ObjectId object = ir::none;
    ir::Space space = ir::Space::Global;
    std::uint64_t offset = 0;
    std::uint64_t element_size = 1; ///< If there is no object.
    bool is_same_value = false;
    bool needs_image_fence = false;
    ir::SiteId weak_barrier = ir::none; ///< One between them that does not fence their memory.
    bool is_past_sub_group_barrier = false;

    /// Two atomics race only if a scope is too narrow.
    bool is_about_scope() const { return sides[0].agent >= Agent::ItemAtomic && sides[1].agent >= Agent::ItemAtomic; }

    bool spans_groups() const { return sides[0].group != sides[1].group; }
    /// A write and a read, two writes, or two writes of the same value.
    static constexpr unsigned variants = 3;
    unsigned variant() const { return (sides[1].is_write ? 1 : 0) + (is_same_value ? 1 : 0); }
};

/// Where an undefined value comes from.
struct Source {
    enum class Kind : std::uint8_t {
        Object,
        Variable,
        Shuffle,
        DivisionByZero,
        DivisionOverflow,
        SignedOverflow,
        Factors24,
        ShiftCount,
        Conversion,
        Bounds
    };

    Kind kind = Kind::Object;
    std::uint32_t index = 0; ///< Of the object or variable, or the detail of an operation with a precondition.
    ir::SiteId site = ir::none; ///< The read of an object, if it is known, or the operation.
};

struct UndefinedUse {
    /// The last three put the value into a buffer. A Copy is a fault only if the host then looks at it.
    enum class Use : std::uint8_t { Branch, Address, Print, Argument, Store, Update, Copy };

    Use use = Use::Branch;
    ir::SiteId site = ir::none;
    ir::ObjectId buffer = ir::none;
    std::uint64_t offset = 0;
    Source source;
    /// Of a Copy: the part of the buffer between the first and the last byte that the launch has copied such values to.
    std::uint64_t copied_begin = 0;
    std::uint64_t copied_end = 0;
};

struct Deadlock {
    /// What a device may lack that would end the wait. With one of these, the kind is no-forward-progress.
    enum class Lack : std::uint8_t { None, IndependentLanes, ResidentGroups };

    /// Items that spin on one place in memory.
    struct Wait {
        Items items;
        ir::SiteId site = ir::none;
        ir::ObjectId object = ir::none;
        std::uint64_t offset = 0;
        ir::SiteId writer = ir::none; ///< Other code that writes the object.
        std::uint32_t holder = ir::none; ///< The item whose atomic last changed it, if one of this group did.
    };

    std::vector<Party> parties;
    std::vector<Wait> waits;
    bool involves_other_groups = false;
    std::uint64_t unstarted_groups = 0; ///< For want of room, as all that run are stuck.
    Lack lack = Lack::None;
};

struct Spread;

/// One cause, shown by its occurrence in the lowest group and item.
struct Finding {
    using Detail = std::variant<BadAccess, ItemFault, Divergence, Race, UndefinedUse, Deadlock>;

    Detail detail;
    std::uint64_t group = 0;
    std::uint32_t item = 0;
    std::uint64_t count = 0;
    std::shared_ptr<const Spread> spread; ///< Only in a launch that keeps a history; see findings/history.hpp.
};

Kind kind_of(ir::Rule rule);
Kind kind_of(const Finding& finding);
/// Returns the buffer or array that a finding is about, or ir::none.
ir::ObjectId object_of(const Finding& finding);

/// The barriers and collectives that a whole group has passed.
struct Meetings {
    std::uint64_t count = 0;
    std::map<std::uint64_t, const ir::Barrier*> shown; ///< Those worth showing, by their number from 0.
};

/// Where the items of a group were when the launch was stopped.
struct Interruption {
    std::uint64_t group = 0;
    std::vector<Party> parties;
    Meetings meetings; ///< Only in a launch that keeps a history.
    bool is_runaway = false; ///< The group was stopped since a loop kept making bad accesses.
};

} // namespace ki::findings
