// What a debugger needs to know about a kernel. Only a build for debugging has any of it.
//
// Such a build has Note instructions, which tell the debugger about the source and change nothing. Every variable has
// an address. For one that lives in registers, that is in a mirror: memory that only the debugger keeps, from the
// notes of its writes.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace ki::ir {

struct SourceType {
    enum class Kind : std::uint8_t { Opaque, Bool, Signed, Unsigned, Float, Pointer, Reference, Array, Vector, Struct };
    struct Member {
        std::string name; ///< Empty for a base class, and for an anonymous struct or union.
        std::uint32_t type = 0;
        std::uint64_t bit_offset = 0;
        std::uint32_t bits = 0; ///< Zero unless it is a bit-field.
    };

    Kind kind = Kind::Opaque;
    std::string name;
    std::uint64_t size = 0;
    std::uint32_t element = 0; ///< Or what it points to.
    std::uint64_t count = 0;
    std::vector<Member> members;
};

/// A function's body as reached through one chain of calls, or a block in it. Scope 0 is the file.
struct SourceScope {
    std::uint32_t parent = 0; ///< An earlier scope.
    std::uint32_t caller = 0; ///< The earlier scope that has the call; 0 in the kernel itself.
};

struct SourceVariable {
    std::string name;
    std::uint32_t type = 0;
    std::uint32_t scope = 0;
    bool is_parameter = false;
};

/// | kind    | operands                         | index                                       |
/// |---------|----------------------------------|---------------------------------------------|
/// | Line    |                                  | the scope of what follows                   |
/// | Home    | an address (I64)                 | the variable that starts its life there     |
/// | Write   | an address (I64), some scalars   | the bytes of each scalar                    |
/// | Compare | the two sides, if there are such | their type; it precedes the block's branch  |
///
/// exec/check/uninit/instrument.hpp appends to a Write the origin and the mask of each scalar.
struct Note {
    enum class Kind : std::uint8_t { Line, Home, Write, Compare };
    Kind kind = Kind::Line;
    std::uint32_t index = 0;
    std::uint32_t scalars = 0; ///< Of a Write.
    std::string relation; ///< Of a Compare, such as "<=".
};

struct DebugInfo {
    std::vector<SourceType> types; ///< The first is opaque.
    std::vector<SourceScope> scopes;
    std::vector<SourceVariable> variables;
    std::vector<Note> notes;
};

/// Mirrors lie above the windows of all objects. Each has room for the largest variable that is kept in registers.
inline constexpr std::uint64_t first_mirror = std::uint64_t{3} << 61U;
inline constexpr unsigned mirror_bits = 16;
constexpr std::uint64_t mirror_address(std::uint64_t mirror) { return first_mirror + (mirror << mirror_bits); }
constexpr bool is_in_mirror(std::uint64_t address) { return address >> 48U == first_mirror >> 48U; }

} // namespace ki::ir
