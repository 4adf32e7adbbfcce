// A tensor's type, shape and place in memory.
#pragma once

#include "support/error.hpp"
#include "tensors/types.hpp"

#include <functional>
#include <span>

namespace ki::tensors {

inline constexpr std::size_t max_rank = 20;
/// Of elements, and of the distance between two.
inline constexpr std::uint64_t max_elements = std::uint64_t{1} << 40U;

/// A number for each dimension, the outermost first.
using Sizes = std::vector<std::uint64_t>;

/// A description breaks a rule.
class Invalid : public BadInput {
public:
    enum class Part : std::uint8_t { Rank, Shape, Type, Layout, Attribute, ErrorBound };
    Invalid(Part wrong, const std::string& message) : BadInput(message), part(wrong) {}
    Part part;
};

struct Tensor {
    Type type = Type::Float32;
    Sizes shape;
    Sizes strides; ///< In elements.

    /// `fastest` names all dimensions but the slowest, in order; by default the last is fastest. `pitches[i]` is the
    /// stride of the dimension after `fastest[i]`; by default there is no gap. These two throw Invalid.
    static Tensor laid_out(Type type, Sizes shape, const std::optional<Sizes>& fastest = {}, const Sizes& pitches = {});
    static Tensor strided(Type type, Sizes shape, Sizes strides);

    std::size_t rank() const { return shape.size(); }
    std::uint64_t elements() const;
    /// From the first byte to past the last.
    std::uint64_t span() const;
    /// In bytes.
    std::uint64_t offset_of(std::span<const std::uint64_t> index) const;
    std::uint64_t step(std::size_t axis) const { return strides[axis] * size_of(type); }
    /// The dimension along which elements are nearest.
    std::size_t fastest_axis() const;
    /// With its last two dimensions swapped.
    Tensor transposed() const;
    /// Whether each index leads to the same offset.
    bool lies_like(const Tensor& other) const;

    /// "float32[2, 3]"
    std::string text() const;
};

/// "[2, 3]"
std::string text_of(std::span<const std::uint64_t> index);

/// Calls `visit` with each index of a shape, in row-major order. The coordinate of `skipped` stays zero.
void for_each_index(const Sizes& shape, const std::function<void(const Sizes&)>& visit,
                    std::optional<std::size_t> skipped = {});
/// The index that comes at a position of that order.
Sizes index_at(std::uint64_t position, std::span<const std::uint64_t> shape);

} // namespace ki::tensors
