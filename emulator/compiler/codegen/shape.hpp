// How the lanes of a tile differ in a value, and the rules by which integer operations pass that on.
#pragma once

#include "ir/native.hpp"

namespace ki::codegen {

/// For each lane, its value less that of lane 0. Empty if all are zero.
using Steps = std::vector<std::int64_t>;

struct Shape {
    enum class Kind : std::uint8_t {
        Unknown, ///< The analysis has not come to it yet.
        Uniform,
        Linear, ///< It has its steps, modulo its width.
        LowLinear, ///< An I64 whose low 32 bits have the steps. That is enough to address with.
        Likely, ///< It often has the steps, as a clamped index does. The code tests for that.
        Varying
    };

    Kind kind = Kind::Unknown;
    Steps steps;
    /// The lowest `known` bits of lane 0 are those of `low`. A constant has 64 of them.
    unsigned known = 0;
    std::uint64_t low = 0;
    std::uint64_t most = UINT64_MAX; ///< No active lane is above it, as an unsigned number.

    static Shape constant(std::uint64_t bits) { return {Kind::Uniform, {}, 64, bits, bits}; }

    bool is_uniform() const { return kind == Kind::Uniform; }
    bool is_constant() const { return is_uniform() && known == 64; }
    /// The code keeps lane 0 as a scalar, all lanes as a vector, or both.
    bool has_scalar() const { return kind <= Kind::LowLinear; }
    bool has_vector() const { return kind >= Kind::LowLinear; }
    std::int64_t step(unsigned lane) const { return steps.empty() ? 0 : steps[lane]; }

    bool operator==(const Shape&) const = default;
};

/// Returns a shape that holds for both. `is_blended` says that some lanes may come from each.
Shape join(const Shape& a, const Shape& b, bool is_blended);

/// Operands beyond the arity repeat the last.
Shape shape_of(const ir::Instruction& pure, const Shape& a, const Shape& b, const Shape& c, unsigned lanes);

Shape shape_of_local_id(const ir::native::Request& request, unsigned dimension);

} // namespace ki::codegen
