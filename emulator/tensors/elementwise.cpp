#include "tensors/elementwise.hpp"

#include "tensors/lines.hpp"
#include "tensors/shares.hpp"

namespace ki::tensors {
namespace {

constexpr std::size_t piece = 512;

template <class T> void compute_in(const Call& call, Line from, Line to) {
    const auto coefficient = static_cast<T>(call.operation().coefficient);
    std::array<T, piece> values; // NOLINT(cppcoreguidelines-pro-type-member-init): it is written first.
    for (std::size_t left = from.count; left > 0; left -= from.count) {
        from.count = to.count = std::min(left, piece);
        load_line(from, values.data());
        if (call.id() == Id::LeakyRelu)
            for (std::size_t i = 0; i < from.count; ++i) values[i] *= values[i] < 0 ? coefficient : 1;
        store_line(to, values.data());
        if (left == from.count) break;
        from.start += piece * from.step;
        to.start += piece * to.step;
    }
}

} // namespace

void compute_line(const Call& call, const Sizes& index, std::size_t axis, std::uint64_t count) {
    const auto line_of = [&](const Operand& operand) {
        return Line{operand.tensor.type, operand.at(index), operand.tensor.step(axis), count};
    };
    const Line from = line_of(call.operand(0));
    const Line to = line_of(call.result());
    const int digits = row_of(from.type).digits;
    // The product of two tiny bfloat16 is not exact as a float.
    const bool is_float_enough = digits <= 24 && (from.type != Type::BFloat16 || call.id() == Id::Convert);
    if (is_complex(from.type) || digits > 53)
        for (std::size_t i = 0; i < count; ++i)
            store(to.type, to.start + (i * to.step), load(from.type, from.start + (i * from.step)));
    else if (is_float_enough) compute_in<float>(call, from, to);
    else compute_in<double>(call, from, to);
}

void compute_elementwise(const Call& call, unsigned threads) {
    constexpr std::uint64_t share = 1U << 15U;
    const Tensor& tensor = call.result().tensor;
    const std::size_t axis = tensor.fastest_axis();
    const std::uint64_t length = tensor.shape[axis];
    Sizes lines = tensor.shape;
    lines[axis] = 1;
    for_each_share((tensor.elements() + share - 1) / share, threads, [&](std::uint64_t number) {
        const std::uint64_t end = std::min(tensor.elements(), (number + 1) * share);
        for (std::uint64_t position = number * share; position < end;) {
            Sizes index = index_at(position / length, lines);
            index[axis] = position % length;
            const std::uint64_t count = std::min(length - index[axis], end - position);
            compute_line(call, index, axis, count);
            position += count;
        }
    });
}

} // namespace ki::tensors
