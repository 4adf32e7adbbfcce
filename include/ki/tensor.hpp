// Built-in kernels on tensors, and command buffers that fuse them. For the host only.
//
// A call that is not valid throws std::invalid_argument, which says why.
#pragma once

#include "ki/backend.hpp"

#include <bit>
#include <complex>
#include <optional>
#include <tuple>

namespace ki {

enum class element_type : std::uint8_t {
    uint4 = 1,
    uint8,
    uint16,
    uint32,
    uint64,
    int4,
    int8,
    int16,
    int32,
    int64,
    float8_e4m3,
    float8_e5m2,
    float16,
    float32,
    float64,
    bfloat16,
    complex64,
    complex128,
    boolean,
};

/// A view of a buffer's memory, which must outlive it. Unlike a buffer's extents, a shape has the outermost dimension
/// first: a `buffer<float, 2>(3, 2)` is the matrix of 2 rows and 3 columns.
struct tensor {
    template <class T, std::size_t Rank>
    tensor(buffer<T, Rank>& memory) : tensor(detail::erased(memory), type_for<T>()) {}
    template <class T, std::size_t Rank>
    tensor(const buffer<T, Rank>& memory) : tensor(detail::erased(memory), type_for<T>()) {}
    template <class T, std::size_t Rank>
    tensor(const view<T, Rank>& memory) : tensor(detail::erased(memory), type_for<std::remove_const_t<T>>()) {}
    template <class T, std::size_t Rank> tensor(const buffer<T, Rank>&&) = delete;

    /// Another shape in the same memory, from an element on. Without strides, it is row-major.
    tensor reshaped(std::vector<std::uint64_t> new_shape, std::vector<std::uint64_t> new_strides = {},
                    std::uint64_t first = 0) const {
        return {memory, type, std::move(new_shape), std::move(new_strides), first};
    }
    /// The same bits as another type of that size, such as bfloat16 in a buffer of std::uint16_t.
    tensor as(element_type other) const { return {memory, other, shape, strides, offset}; }

    detail::argument memory;
    element_type type;
    std::vector<std::uint64_t> shape;
    std::vector<std::uint64_t> strides; ///< In elements, as is the offset.
    std::uint64_t offset = 0;

private:
    tensor(detail::argument whole, element_type element, std::vector<std::uint64_t> extents,
           std::vector<std::uint64_t> steps, std::uint64_t first)
        : memory(std::move(whole)), type(element), shape(std::move(extents)), strides(std::move(steps)), offset(first) {
    }
    tensor(const detail::argument& whole, element_type element)
        : tensor(whole, element, {whole.extents.rbegin(), whole.extents.rend()}, {}, 0) {}

    template <class T> static constexpr element_type type_for() {
        if constexpr (std::is_integral_v<T>) {
            return static_cast<element_type>(
                static_cast<int>(std::is_signed_v<T> ? element_type::int8 : element_type::uint8) +
                std::countr_zero(sizeof(T)));
        } else if constexpr (std::is_same_v<T, half>) {
            return element_type::float16;
        } else if constexpr (std::is_same_v<T, float> || std::is_same_v<T, double>) {
            return sizeof(T) == 4 ? element_type::float32 : element_type::float64;
        } else {
            static_assert(std::is_same_v<T, std::complex<float>> || std::is_same_v<T, std::complex<double>>,
                          "a tensor holds numbers");
            return sizeof(T) == 8 ? element_type::complex64 : element_type::complex128;
        }
    }
};

struct product_options {
    bool trans_a = false;
    bool trans_b = false;
    /// Keeps each element within so many units of the last place of the exact result.
    std::optional<double> max_error = {};
};

/// A call, which is run on a back end or added to a command buffer.
struct [[nodiscard]] built_in {
    std::string name;
    std::vector<tensor> operands;
    product_options options = {};
    std::complex<long double> alpha = 1;
    std::complex<long double> beta = 0;
    long double coefficient = 0;

    /// Returns the findings.
    [[nodiscard]] KI_API result check(const backend& device) const;
    /// Throws findings_error if there are any.
    void operator()(const backend& device) const { detail::deliver(check(device)); }
    /// Computes the definition itself, slowly and with no checks: each float is the exact result, rounded once.
    KI_API void run_reference() const;
};

/// c = a b, for each batch.
inline built_in matmul(const tensor& a, const tensor& b, const tensor& c, const product_options& options = {}) {
    return {"matmul", {a, b, c}, options};
}

/// c_out = alpha a b + beta c_in
inline built_in gemm(std::complex<long double> alpha, const tensor& a, const tensor& b, std::complex<long double> beta,
                     const tensor& c_in, const tensor& c_out, const product_options& options = {}) {
    return {"gemm", {a, b, c_in, c_out}, options, alpha, beta};
}

inline built_in leaky_relu(const tensor& in, const tensor& out, long double coefficient) {
    return {.name = "leaky_relu", .operands = {in, out}, .coefficient = coefficient};
}

inline built_in convert(const tensor& src, const tensor& dst) { return {"convert", {src, dst}}; }

inline built_in set_rows(const tensor& data_in, const tensor& rows, const tensor& indices, const tensor& data_out) {
    return {"set_rows", {data_in, rows, indices, data_out}};
}

/// Commands that are recorded once, and run in that order as often as wanted. Their buffers must outlive it.
/// Adding to one that is finalized, or running one that is not, throws std::logic_error.
class KI_API command_buffer {
public:
    explicit command_buffer(const backend& device);

    void add(const built_in& call);
    /// Buffers are kept by reference, and other arguments by value.
    template <class Route, class... Arguments>
    void add(const kernel<Route>& launched, const std::variant<grid, ndrange>& shape, Arguments&&... arguments) {
        add_action([=, kept = std::tuple<kept_as<Arguments>...>(std::forward<Arguments>(arguments)...)]() mutable {
            return std::apply([&](auto&... all) { return launched.check(shape, all...); }, kept);
        });
    }
    /// Between tensors of one shape and type.
    void add_copy(const tensor& source, const tensor& target);

    /// Ends the recording. Returns a line for each product that it has fused with what follows.
    std::vector<std::string> finalize();

    [[nodiscard]] result check() const;
    void operator()() const { detail::deliver(check()); }

private:
    template <class T>
    using kept_as = std::conditional_t<std::is_trivially_copyable_v<std::remove_cvref_t<T>>, std::remove_cvref_t<T>, T>;

    void add_action(std::function<result()> action);

    struct commands;
    std::shared_ptr<commands> m_commands;
};

} // namespace ki
