// What the checkers found, as records. report/wording.hpp puts them into words.
#pragma once

#include "ir/program.hpp"

#include <cstdint>
#include <variant>
#include <vector>

namespace ki::report {

/// Linear local ids, ascending.
using Items = std::vector<std::uint32_t>;

struct BadAccess {
    enum class Fault : std::uint8_t { OutOfBounds, Subscript, NoObject, Misaligned, ReadOnly };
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

/// An index beyond one dimension of a C++ view.
struct BadIndex {
    ir::SiteId site = ir::none;
    ir::ObjectId object = ir::none;
    std::int64_t index = 0;
    std::uint64_t extent = 0;
};

struct Unreachable {
    ir::SiteId site = ir::none;
};

/// One cause, shown by its occurrence in the lowest group and item.
struct Finding {
    std::variant<BadAccess, BadIndex, Divergence, Unreachable> detail;
    std::uint64_t group = 0;
    std::uint32_t item = 0;
    std::uint64_t count = 0;
};

/// Where the items of a group were when the launch was stopped.
struct Interruption {
    std::uint64_t group = 0;
    std::vector<Party> parties;
};

} // namespace ki::report
