#include "tensors/reference.hpp"

#include "tensors/exact_sum.hpp"

#include <cstring>

namespace ki::tensors {
namespace {

/// Calls `visit(a, b)` for each term of the product's element.
template <class Visit> void for_each_term(const Call& call, const Sizes& index, Visit visit) {
    const Operand a = call.factor(0);
    const Operand b = call.factor(1);
    Sizes left = index;
    Sizes right = index;
    for (std::uint64_t k = 0; k < a.tensor.shape.back(); ++k) {
        left.back() = right.end()[-2] = k;
        visit(a.value_at(left), b.value_at(right));
    }
}

struct ComplexSum {
    void add_product(Value a, Value b, bool has_imaginary) {
        real.add_product(a.real(), b.real());
        if (!has_imaginary) return;
        real.add_product(-a.imag(), b.imag());
        imaginary.add_product(a.real(), b.imag());
        imaginary.add_product(a.imag(), b.real());
    }

    ExactSum real;
    ExactSum imaginary;
};

void set_rows(const Call& call) {
    const Operand& data = call.result();
    if (!data.is_same_as(call.operand(0)))
        for_each_index(data.tensor.shape, [&](const Sizes& index) {
            std::memcpy(data.at(index), call.operand(0).at(index), size_of(data.tensor.type));
        });
    const Operand& rows = call.operand(1);
    for_each_index(rows.tensor.shape, [&](const Sizes& index) {
        if (const std::optional<Sizes> target = destination_of(call, index))
            store(data.tensor.type, data.at(*target), rows.value_at(index));
    });
}

} // namespace

void compute_product_at(const Call& call, const Sizes& index, std::byte* target) {
    const Type type = call.result().tensor.type;
    const Value alpha = call.operation().alpha;
    const Value beta = call.operation().beta;
    const Value added = call.reads(2) ? call.operand(2).value_at(index) : 0;
    if (is_integer(type)) {
        std::uint64_t sum = 0;
        for_each_term(call, index, [&](Value a, Value b) { sum += wrapped(a.real()) * wrapped(b.real()); });
        store_wrapped(type, target, (wrapped(alpha.real()) * sum) + (wrapped(beta.real()) * wrapped(added.real())));
        return;
    }
    ComplexSum sum;
    for_each_term(call, index, [&](Value a, Value b) { sum.add_product(a, b, is_complex(type)); });
    ComplexSum total;
    total.add_product(beta, added, is_complex(type));
    total.real.add_multiple(sum.real, alpha.real());
    total.imaginary.add_multiple(sum.imaginary, alpha.real());
    if (alpha.imag() != 0) {
        total.real.add_multiple(sum.imaginary, -alpha.imag());
        total.imaginary.add_multiple(sum.real, alpha.imag());
    }
    store(type, target, {total.real.value(), total.imaginary.value()});
}

Real row_number_for(const Call& call, const Sizes& index) {
    const Sizes& shape = call.operand(2).tensor.shape;
    return call.operand(2).value_at(Sizes{0, index[0] % shape[1], index[1] % shape[2], index[2]}).real();
}

std::optional<Sizes> destination_of(const Call& call, Sizes index) {
    const Real row = row_number_for(call, index);
    if (row < 0 || row >= static_cast<Real>(call.result().tensor.shape[2])) return std::nullopt;
    index[2] = static_cast<std::uint64_t>(row);
    return index;
}

void compute_reference(const Call& call) {
    if (call.id() == Id::SetRows) {
        set_rows(call);
        return;
    }
    const Operand& result = call.result();
    for_each_index(result.tensor.shape, [&](const Sizes& index) {
        if (is_product(call.id())) {
            compute_product_at(call, index, result.at(index));
            return;
        }
        Value value = call.operand(0).value_at(index);
        if (call.id() == Id::LeakyRelu && value.real() < 0) {
            ExactSum product;
            product.add_product(call.operation().coefficient, value.real());
            value = product.value();
        }
        store(result.tensor.type, result.at(index), value);
    });
}

} // namespace ki::tensors
