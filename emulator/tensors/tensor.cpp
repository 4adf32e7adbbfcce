#include "tensors/tensor.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <numeric>

namespace ki::tensors {
namespace {

using Part = Invalid::Part;

void check_shape(const Sizes& shape) {
    if (shape.empty() || shape.size() > max_rank)
        throw Invalid(Part::Rank, fmt::format("a tensor has 1 to {} dimensions, not {}", max_rank, shape.size()));
    std::uint64_t elements = 1;
    for (const std::uint64_t extent : shape) {
        if (extent == 0) throw Invalid(Part::Shape, fmt::format("the shape {} has no elements", text_of(shape)));
        if (extent > max_elements / elements)
            throw Invalid(Part::Shape,
                          fmt::format("the shape {} has more than {} elements", text_of(shape), max_elements));
        elements *= extent;
    }
}

} // namespace

Tensor Tensor::laid_out(Type type, Sizes shape, const std::optional<Sizes>& fastest, const Sizes& pitches) {
    check_shape(shape);
    Sizes all(shape.size());
    std::iota(all.rbegin(), all.rend(), 0);
    Sizes order = fastest.value_or(Sizes());
    for (const std::uint64_t axis : all)
        if (std::ranges::count(order, axis) == 0) order.push_back(axis);
    if (!std::ranges::is_permutation(order, all) || (fastest && fastest->size() != shape.size() - 1))
        throw Invalid(Part::Layout, fmt::format("the leading dimensions {} are not {} different ones below {}",
                                                text_of(fastest.value_or(Sizes())), shape.size() - 1, shape.size()));
    Sizes strides(shape.size(), 1);
    for (std::size_t i = 1; i < order.size(); ++i) {
        const std::uint64_t faster = order[i - 1];
        const std::uint64_t least = std::min(shape[faster], (2 * max_elements / strides[faster]) + 1) * strides[faster];
        strides[order[i]] = pitches.empty() ? least : pitches.at(i - 1);
        if (strides[order[i]] < least)
            throw Invalid(
                Part::Layout,
                fmt::format("the stride {} of dimension {} is less than the {} elements that dimension {} takes",
                            strides[order[i]], order[i], least, faster));
    }
    return strided(type, std::move(shape), std::move(strides));
}

Tensor Tensor::strided(Type type, Sizes shape, Sizes strides) {
    check_shape(shape);
    if (strides.size() != shape.size())
        throw Invalid(Part::Layout,
                      fmt::format("the strides {} do not fit the shape {}", text_of(strides), text_of(shape)));
    Sizes order(shape.size());
    std::iota(order.begin(), order.end(), 0);
    std::ranges::sort(order, {}, [&](std::uint64_t axis) { return strides[axis]; });
    std::uint64_t taken = 1;
    for (const std::uint64_t axis : order) {
        if (shape[axis] > 1 && strides[axis] < taken)
            throw Invalid(Part::Layout, fmt::format("with the strides {}, the dimensions of the shape {} overlap",
                                                    text_of(strides), text_of(shape)));
        taken += strides[axis] * (shape[axis] - 1);
        if (strides[axis] > max_elements / std::max<std::uint64_t>(shape[axis] - 1, 1) || taken > max_elements)
            throw Invalid(Part::Layout,
                          fmt::format("the strides {} span more than {} elements", text_of(strides), max_elements));
    }
    return {type, std::move(shape), std::move(strides)};
}

std::uint64_t Tensor::elements() const {
    return std::accumulate(shape.begin(), shape.end(), std::uint64_t{1}, std::multiplies());
}

std::uint64_t Tensor::span() const {
    std::uint64_t bytes = size_of(type);
    for (std::size_t axis = 0; axis < rank(); ++axis) bytes += (shape[axis] - 1) * step(axis);
    return bytes;
}

std::uint64_t Tensor::offset_of(std::span<const std::uint64_t> index) const {
    return size_of(type) * std::inner_product(index.begin(), index.end(), strides.begin(), std::uint64_t{0});
}

std::size_t Tensor::fastest_axis() const {
    std::size_t fastest = rank() - 1;
    for (std::size_t axis = 0; axis < rank(); ++axis)
        if (shape[axis] > 1 && (shape[fastest] == 1 || strides[axis] < strides[fastest])) fastest = axis;
    return fastest;
}

Tensor Tensor::transposed() const {
    Tensor result = *this;
    std::swap(result.shape[rank() - 2], result.shape[rank() - 1]);
    std::swap(result.strides[rank() - 2], result.strides[rank() - 1]);
    return result;
}

bool Tensor::lies_like(const Tensor& other) const {
    if (shape != other.shape || size_of(type) != size_of(other.type)) return false;
    for (std::size_t axis = 0; axis < rank(); ++axis)
        if (shape[axis] > 1 && strides[axis] != other.strides[axis]) return false;
    return true;
}

std::string Tensor::text() const { return std::string(name(type)) + text_of(shape); }

std::string text_of(std::span<const std::uint64_t> index) { return fmt::format("[{}]", fmt::join(index, ", ")); }

void for_each_index(const Sizes& shape, const std::function<void(const Sizes&)>& visit,
                    std::optional<std::size_t> skipped) {
    Sizes index(shape.size());
    for (std::size_t axis = 0; axis != SIZE_MAX;) {
        visit(index);
        for (axis = shape.size() - 1; axis != SIZE_MAX && (axis == skipped || ++index[axis] == shape[axis]); --axis)
            index[axis] = 0;
    }
}

Sizes index_at(std::uint64_t position, std::span<const std::uint64_t> shape) {
    Sizes index(shape.size());
    for (std::size_t axis = shape.size(); axis-- > 0; position /= shape[axis]) index[axis] = position % shape[axis];
    return index;
}

} // namespace ki::tensors
