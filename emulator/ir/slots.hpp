// Packs a kernel's values into few registers ("slots"), so that a group's register file stays in the cache.
//
// A value holds its slot over one stretch of the block order. That is what makes it safe to run some items of a group
// while others wait at a later block: the running ones never write a slot that the waiting ones still need.
#pragma once

#include "ir/program.hpp"

#include <array>
#include <cstdint>
#include <vector>

namespace ki::ir {

using SlotId = std::uint32_t;

/// Values share a slot only within a class. The slot of a preset is never written.
enum class SlotClass : std::uint8_t { Preset, Bool, Narrow, Wide };

struct Move {
    SlotId to = 0;
    SlotId from = 0;
    Type type = Type::I32;
    bool last_use = false; ///< No item reads `from` afterwards.
};

struct Slots {
    std::vector<SlotId> of_value; ///< Preset i is in slot i.
    std::vector<SlotClass> classes;
    /// For each block and each of its edges: the moves that pass the arguments, to be made in this order.
    std::vector<std::array<std::vector<Move>, 2>> moves;
};

/// The result of a pure instruction may share a slot with an operand; other results never do.
Slots assign_slots(const Kernel& kernel);

} // namespace ki::ir
