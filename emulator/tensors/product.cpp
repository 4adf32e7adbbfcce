#include "tensors/product.hpp"

#include "tensors/blas.hpp"
#include "tensors/elementwise.hpp"
#include "tensors/lines.hpp"
#include "tensors/reference.hpp"
#include "tensors/shares.hpp"

#include <cstring>
#include <memory>

namespace ki::tensors {
namespace {

/// Large enough that the BLAS spends little on packing, and small enough for the cache.
constexpr std::uint64_t tile_size = 512;

template <class T> constexpr Type type_for() {
    if constexpr (is_complex_number<T>) return sizeof(T) == 8 ? Type::Complex64 : Type::Complex128;
    else if constexpr (std::is_integral_v<T>) return Type::UInt64;
    else return sizeof(T) == 4 ? Type::Float32 : Type::Float64;
}

Real size_of_value(Value value) { return std::fabs(value.real()) + std::fabs(value.imag()); }

/// The matrices of an operand as the BLAS takes them: in place if they can be, and otherwise in a copy.
template <class T> class Factor {
public:
    Factor(Operand operand, unsigned threads) : m_operand(std::move(operand)) {
        const Tensor& tensor = m_operand.tensor;
        const std::size_t last = tensor.rank() - 1;
        const std::size_t axis =
            tensor.strides[last - 1] == 1 && tensor.strides[last] != 1 && !std::is_integral_v<T> ? last - 1 : last;
        const std::size_t across = axis == last ? last - 1 : last;
        m_first = {reinterpret_cast<const T*>(m_operand.data), std::max(tensor.strides[across], tensor.shape[axis]),
                   axis != last};
        if (tensor.type == type_for<T>() && tensor.strides[axis] == 1 && m_first.pitch <= max_blas_size &&
            reinterpret_cast<std::uintptr_t>(m_operand.data) % alignof(T) == 0)
            return;

        const std::uint64_t length = tensor.shape[axis];
        const std::uint64_t lines = tensor.elements() / length;
        const std::uint64_t share = 1 + ((1U << 15U) / length);
        Sizes shape = tensor.shape;
        shape[axis] = 1;
        m_copy = std::make_unique_for_overwrite<T[]>(tensor.elements());
        for_each_share((lines + share - 1) / share, threads, [&](std::uint64_t number) {
            for (std::uint64_t line = number * share; line < std::min(lines, (number + 1) * share); ++line)
                load_line({tensor.type, m_operand.at(index_at(line, shape)), tensor.step(axis), length},
                          &m_copy[line * length]);
        });
        m_first = {m_copy.get(), length, axis != last};
    }

    Matrix<T> of_batch(std::uint64_t batch) const {
        const Sizes& shape = m_operand.tensor.shape;
        Matrix<T> matrix = m_first;
        matrix.data +=
            m_copy ? batch * shape.back() * shape.end()[-2]
                   : m_operand.tensor.offset_of(index_at(batch, std::span(shape).first(shape.size() - 2))) / sizeof(T);
        return matrix;
    }

private:
    Operand m_operand;
    Matrix<T> m_first;
    std::unique_ptr<T[]> m_copy;
};

/// Multiplies integers that are too wide for a double.
void multiply_wrapping(const Matrix<std::uint64_t>& a, const Matrix<std::uint64_t>& b, std::uint64_t* product,
                       std::uint64_t m, std::uint64_t n, std::uint64_t k) {
    std::fill_n(product, m * n, 0);
    for (std::uint64_t row = 0; row < m; ++row) {
        for (std::uint64_t term = 0; term < k; ++term) {
            const std::uint64_t factor = *a.from(row, term).data;
            const std::uint64_t* const line = b.from(term, 0).data;
            for (std::uint64_t column = 0; column < n; ++column) product[(row * n) + column] += factor * line[column];
        }
    }
}

/// Receives `count` sums along a dimension from an index on. It may change them.
template <class T>
using TakeLine = std::function<void(const Sizes& index, std::size_t axis, T* sums, std::size_t count)>;

/// A column-major result is computed as the transposed product, so that its lines are consecutive.
template <class T>
void multiply(Operand a, Operand b, const Tensor& result, unsigned threads, const TakeLine<T>& take) {
    const std::size_t last = result.rank() - 1;
    const std::size_t axis = result.fastest_axis() == last - 1 ? last - 1 : last;
    const std::size_t across = axis == last ? last - 1 : last;
    if (axis != last) {
        std::swap(a, b);
        a.tensor = a.tensor.transposed();
        b.tensor = b.tensor.transposed();
    }
    const std::uint64_t terms = a.tensor.shape.back();
    const Sizes extents{result.shape[across], result.shape[axis]};
    if (std::max({terms, extents[0], extents[1]}) > max_blas_size)
        throw Unsupported("a side of a matrix is longer than the limit of " + std::to_string(max_blas_size));
    const Factor<T> left(std::move(a), threads);
    const Factor<T> right(std::move(b), threads);
    std::optional<Blas> blas;
    if (!std::is_integral_v<T> && !blas.emplace().is_thread_safe()) threads = 1;

    // Even a single tile's worth is halved, so that two threads have work.
    const auto cut = [](std::uint64_t extent, std::uint64_t least_parts) {
        const std::uint64_t parts = std::max((extent + tile_size - 1) / tile_size, least_parts);
        return (((extent + parts - 1) / parts) + 15) / 16 * 16;
    };
    const std::uint64_t height = cut(extents[0], extents[0] >= tile_size / 4 ? 2 : 1);
    const std::uint64_t width = cut(extents[1], 1);
    const Sizes tiles{result.elements() / extents[0] / extents[1], (extents[0] + height - 1) / height,
                      (extents[1] + width - 1) / width};
    for_each_share(tiles[0] * tiles[1] * tiles[2], threads, [&](std::uint64_t number) {
        const Sizes tile = index_at(number, tiles);
        const std::uint64_t top = tile[1] * height;
        const std::uint64_t first = tile[2] * width;
        const std::uint64_t m = std::min(height, extents[0] - top);
        const std::uint64_t n = std::min(width, extents[1] - first);
        const auto sums = std::make_unique_for_overwrite<T[]>(m * n);
        const Matrix<T> rows = left.of_batch(tile[0]).from(top, 0);
        const Matrix<T> columns = right.of_batch(tile[0]).from(0, first);
        if constexpr (std::is_integral_v<T>) multiply_wrapping(rows, columns, sums.get(), m, n, terms);
        else Blas::multiply(rows, columns, sums.get(), m, n, terms);

        Sizes index = index_at(tile[0], std::span(result.shape).first(last - 1));
        index.resize(result.rank());
        index[axis] = first;
        for (std::uint64_t row = 0; row < m; ++row) {
            index[across] = top + row;
            take(index, axis, &sums[row * n], n);
        }
    });
}

class Product {
public:
    Product(const Call& call, std::span<const Call> followers, unsigned threads)
        : m_call(call), m_followers(followers), m_threads(threads), m_result(call.result().tensor) {}

    template <class T> void compute_in() {
        if (m_call.operation().max_error && !is_integer(m_result.type)) m_magnitudes = magnitudes_of(m_call, m_threads);
        multiply<T>(m_call.factor(0), m_call.factor(1), m_result, m_threads,
                    std::bind_front(&Product::finish<T>, this));
    }

    void compute_small_integers() {
        multiply<double>(m_call.factor(0), m_call.factor(1), m_result, m_threads,
                         [this](const Sizes& index, std::size_t axis, const double* sums, std::size_t count) {
                             std::array<std::uint64_t, tile_size> whole{};
                             for (std::size_t i = 0; i < count; ++i)
                                 whole[i] = static_cast<std::uint64_t>(static_cast<std::int64_t>(sums[i]));
                             finish(index, axis, whole.data(), count);
                         });
    }

private:
    template <class T> void finish(const Sizes& index, std::size_t axis, T* sums, std::size_t count) const {
        const auto line_of = [&](const Operand& operand) {
            return Line{operand.tensor.type, operand.at(index), operand.tensor.step(axis), count};
        };
        if (const T alpha = narrowed<T>(m_call.operation().alpha); alpha != T(1))
            for (std::size_t i = 0; i < count; ++i) sums[i] *= alpha;
        if (m_call.reads(2)) {
            const T beta = narrowed<T>(m_call.operation().beta);
            std::array<T, tile_size> added; // NOLINT(cppcoreguidelines-pro-type-member-init): it is written first.
            load_line(line_of(m_call.operand(2)), added.data());
            for (std::size_t i = 0; i < count; ++i) sums[i] += beta * added[i];
        }
        if constexpr (!std::is_integral_v<T>)
            if (!m_magnitudes.empty()) keep_bound(index, axis, sums, count);
        store_line(line_of(m_call.result()), sums);
        for (const Call& follower : m_followers) compute_line(follower, index, axis, count);
    }

    /// Replaces each sum that is not sure to be within the error bound by the reference's.
    template <class T> void keep_bound(Sizes index, std::size_t axis, T* sums, std::size_t count) const {
        const Type type = m_result.type;
        const Tensor packed = Tensor::laid_out(Type::UInt8, m_result.shape);
        for (std::size_t i = 0; i < count; ++i, ++index[axis]) {
            const Value sum(sums[i]);
            const Value stored = rounded(type, sum);
            const Real doubt = summation_error(m_call, type_for<T>(), m_magnitudes[packed.offset_of(index)]);
            const auto is_sure = [&](Real part, Real rounded_part) {
                return std::fabs(rounded_part - part) + doubt <=
                       *m_call.operation().max_error * ulp_at(type, std::max<Real>(std::fabs(part) - doubt, 0));
            };
            if (is_sure(sum.real(), stored.real()) && (!is_complex(type) || is_sure(sum.imag(), stored.imag())))
                continue;
            std::array<std::byte, size_of(Type::Complex128)> exact{};
            compute_product_at(m_call, index, exact.data());
            sums[i] = narrowed<T>(load(type, exact.data()));
        }
    }

    const Call& m_call;
    std::span<const Call> m_followers;
    unsigned m_threads;
    const Tensor& m_result;
    std::vector<double> m_magnitudes;
};

} // namespace

void compute_product(const Call& call, std::span<const Call> followers, unsigned threads) {
    Product product(call, followers, threads);
    const Type type = call.result().tensor.type;
    const bool is_wide = call.operation().max_error || part_of(type) == Type::Float64;
    if (is_integer(type)) {
        const int sum_digits = (2 * row_of(call.operand(0).tensor.type).digits) +
                               static_cast<int>(std::bit_width(call.factor(0).tensor.shape.back()));
        if (sum_digits <= std::numeric_limits<double>::digits) product.compute_small_integers();
        else product.compute_in<std::uint64_t>();
    } else if (is_complex(type)) {
        if (is_wide) product.compute_in<std::complex<double>>();
        else product.compute_in<std::complex<float>>();
    } else {
        if (is_wide) product.compute_in<double>();
        else product.compute_in<float>();
    }
}

std::vector<double> magnitudes_of(const Call& call, unsigned threads) {
    std::array<std::vector<double>, 2> sizes;
    const auto sizes_of = [&](std::size_t which) {
        const Operand factor = call.factor(which);
        for_each_index(factor.tensor.shape, [&](const Sizes& index) {
            sizes.at(which).push_back(static_cast<double>(size_of_value(factor.value_at(index))));
        });
        return Operand{Tensor::laid_out(Type::Float64, factor.tensor.shape),
                       reinterpret_cast<std::byte*>(sizes.at(which).data())};
    };
    const Tensor packed = Tensor::laid_out(Type::UInt8, call.result().tensor.shape);
    std::vector<double> magnitudes(packed.elements());
    multiply<double>(sizes_of(0), sizes_of(1), packed, threads,
                     [&](Sizes index, std::size_t axis, const double* sums, std::size_t count) {
                         for (std::size_t i = 0; i < count; ++i, ++index[axis]) {
                             const Real added = call.reads(2) ? size_of_value(call.operation().beta) *
                                                                    size_of_value(call.operand(2).value_at(index))
                                                              : 0;
                             magnitudes[packed.offset_of(index)] =
                                 static_cast<double>((size_of_value(call.operation().alpha) * sums[i]) + added);
                         }
                     });
    return magnitudes;
}

Real summation_error(const Call& call, Type type, Real magnitude) {
    const Sizes& shape = call.operand(0).tensor.shape;
    // Each term is rounded as a product, in each sum, with alpha and with c_in; a complex one twice as often.
    const Real steps =
        static_cast<Real>(shape.end()[call.operation().trans_a ? -2 : -1] + 3) * (is_complex(type) ? 2 : 1);
    const Real underflow = ulp_at(type, 0) * (1 + size_of_value(call.operation().alpha));
    return (std::expm1(steps * ulp_at(type, 1) / 2) * magnitude) + (steps * underflow);
}

} // namespace ki::tensors
