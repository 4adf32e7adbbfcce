// What a host needs to know to pass arguments to a kernel.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace ki::ir {

enum class Space : std::uint8_t { Private, Global, Constant, Local };
inline constexpr std::array<std::string_view, 4> space_names{"private", "global", "constant", "local"};
constexpr std::string_view name(Space space) { return space_names[static_cast<std::size_t>(space)]; }

/// A scalar type of the source language.
struct Scalar {
    enum class Kind : std::uint8_t { Signed, Unsigned, Float };
    Kind kind = Kind::Unsigned;
    std::uint8_t size = 1;
    /// SPIR-V and LLVM do not say whether an integer has a sign. It is shown with one, and takes values of both kinds.
    bool is_signless = false;

    bool operator==(const Scalar& other) const { return kind == other.kind && size == other.size; }
};

/// The type's name in OpenCL C.
std::string name(Scalar scalar);

/// `count` scalars that follow each other without a gap.
struct Field {
    Scalar scalar;
    std::uint32_t offset = 0;
    std::uint32_t count = 1;
};

/// A type as the scalars in it, in the order of an initialiser list. A union is its first member.
struct Layout {
    std::uint32_t size = 1;
    std::vector<Field> fields;

    /// Scalars must be added in order.
    void add(Scalar scalar, std::uint32_t offset, std::uint32_t count);
};

/// Of a scalar or vector type by its name in OpenCL C, such as uint or float4.
std::optional<Layout> layout_named(std::string_view type);

/// What the host has promised about a kernel's use of a buffer.
enum class Promise : std::uint8_t { None, ReadOnly, WriteOnly };
inline constexpr std::array<std::string_view, 3> promise_names{"read-write", "read-only", "write-only"};

/// A mutable variable that all kernels of a program share. Its address is the host's, and so is the same in each.
struct ProgramVariable {
    /// The initial value has the address of a variable here.
    struct Relocation {
        std::uint64_t offset = 0;
        std::string symbol;
        std::int64_t addend = 0;
    };

    std::string symbol;
    std::uint64_t size = 0;
    std::string contents; ///< Zeros follow.
    std::vector<Relocation> relocations;
};

struct Parameter {
    std::string name;
    std::string declaration; ///< As a user would write it: "global const float *x".
    Space space = Space::Private; ///< What a pointer points to; Private for an argument passed by value.
    Layout layout; ///< Of the value, or of one element behind a pointer.

    std::uint8_t rank = 0; ///< If not zero, this is a C++ view: a pointer that comes with extents.

    /// An image is a pointer to its texels, with the extents of ir/image.hpp. A sampler is a uint.
    /// A pipe is a pointer to an ir::PipeHeader, and a queue is the 8 bytes of its handle.
    enum class Kind : std::uint8_t { Plain, Image, Sampler, Pipe, Queue };
    Kind kind = Kind::Plain;
    /// As clGetKernelArgInfo gives them: "float*", "const restrict", "read_only".
    std::string type_name;
    std::string qualifiers;
    std::string access;
    std::uint8_t image_shape = 0; ///< In ir::image_shapes.

    /// A pointer within a struct that is passed by value is a parameter too, so that it has an object. Such members
    /// follow the declared parameters.
    struct Member {
        std::uint32_t holder = 0;
        std::uint32_t offset = 0;
    };
    std::optional<Member> member;
    /// So is each program-scope variable that the kernel can reach. These follow the members.
    std::optional<ProgramVariable> variable;

    bool is_pointer() const { return space != Space::Private; }
    /// A module may have no names, and the position then stands for one.
    bool is_anonymous() const { return !name.empty() && name[0] >= '0' && name[0] <= '9'; }
    bool is_restrict() const { return qualifiers.find("restrict") != std::string::npos; }
    bool is_image() const { return kind == Kind::Image; }
};

} // namespace ki::ir
