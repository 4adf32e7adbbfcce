// A kernel that is lowered for one geometry, and the variants of its code.
#pragma once

#include "exec/engine/launch.hpp"
#include "exec/engine/turns.hpp"
#include "exec/native/dependence.hpp"
#include "ir/native.hpp"

namespace ki::native {

/// The instruction set to generate code for.
struct Target {
    std::uint32_t register_size = 0; ///< Zero if there is no native code for it.
    std::string features;

    static Target of(std::string_view isa);
};

/// What one piece of machine code takes for granted, and what it can show to the Watcher.
struct Variant {
    bool is_proved = false; ///< It leaves out the tests of fixed steps.
    std::vector<std::uint8_t> watches; ///< By access: any ir::native::AccessFlag but is_in_bounds.
    std::vector<std::pair<std::uint32_t, std::uint64_t>> constants; ///< Inputs with their values, ascending.

    /// Whether its code can stand in for that of another.
    bool serves_for(const Variant& other, std::span<const std::uint64_t> inputs) const;
    bool operator==(const Variant&) const = default;
};

/// Returns the range that native code runs for a launch, or nothing if it cannot. A kernel that cannot tell its groups
/// apart gets groups that fill whole vectors.
std::optional<ir::Range> range_for(const ir::Kernel& kernel, const ir::Range& range, const Target& target);
Geometry geometry_of(const ir::Range& range, std::vector<bool> holds_undefined);

class Program {
public:
    /// The prepared code must outlive it.
    Program(const check::Prepared& kernel, Geometry shape, Target machine);

    std::vector<std::uint64_t> inputs_of(const engine::Launch& launch, const ir::Range& range) const;
    ir::native::Request request_for(const Variant& variant) const;

    const check::Prepared& prepared;
    const Geometry geometry;
    const Target target;
    const Lowered lowered;
    const Dependence dependence;
    const std::vector<engine::BackEdge> back_edges; ///< By block of the prepared code.
    std::uint32_t lanes = 0;
    std::vector<const ir::Instruction*> accesses; ///< Null for one that the code does not have.
    bool has_unknown_objects = false;
};

} // namespace ki::native
