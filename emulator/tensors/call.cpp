#include "tensors/call.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace ki::tensors {
namespace {

using Part = Invalid::Part;

/// States a built-in's rules in terms of its operands' names.
class Rules {
public:
    Rules(const Operation& operation, std::span<const Tensor> tensors) : m_operation(operation), m_tensors(tensors) {}

    void check_product() const {
        const std::size_t last = m_tensors.size() - 1;
        require(at(0).rank() >= 2, Part::Rank, "{} needs at least two dimensions", text(0));
        for (const std::size_t other : {std::size_t{1}, last})
            require(at(other).rank() == at(0).rank(), Part::Rank, "{} and {} differ in rank", text(0), text(other));
        const Sizes a = m_operation.trans_a ? at(0).transposed().shape : at(0).shape;
        const Sizes b = m_operation.trans_b ? at(1).transposed().shape : at(1).shape;
        require(std::equal(a.begin(), a.end() - 2, b.begin()), Part::Shape, "{} and {} have different batches", text(0),
                text(1));
        require(a.back() == b.end()[-2], Part::Shape, "{}{} has {} columns, but {}{} has {} rows", text(0),
                m_operation.trans_a ? ", transposed," : "", a.back(), text(1),
                m_operation.trans_b ? ", transposed," : "", b.end()[-2]);
        const Sizes shape = natural_result(m_operation, m_tensors).shape;
        require(at(last).shape == shape, Part::Shape, "{} needs the product's shape {}", text(last), text_of(shape));
        require_same_type(0, 1);
        if (at(0).type == Type::Bool) throw Unsupported("a product of bool is not defined");
        require(widens_to(at(0).type, at(last).type), Part::Type, "{} does not hold every value of {}", text(last),
                name(at(0).type));
        if (m_operation.id != Id::Gemm) return;
        require_same_shape(2, last);
        require_same_type(2, last);
        for (const auto& [title, value] : {std::pair("alpha", m_operation.alpha), {"beta", m_operation.beta}})
            require((is_complex(at(last).type) || value.imag() == 0) &&
                        (!is_integer(at(last).type) || rounded(at(last).type, value) == value),
                    Part::Attribute, "{} is no value of {}", title, name(at(last).type));
    }

    void check_leaky_relu() const {
        require_same_shape(0, 1);
        require_same_type(0, 1);
        if (kind_of(at(0).type) != Kind::Float) throw Unsupported(fmt::format("it takes floats, not {}", text(0)));
        const Real coefficient = rounded(at(0).type, m_operation.coefficient).real();
        require(coefficient > 0 && std::isfinite(coefficient), Part::Attribute,
                "the coefficient is {} as {}, and must be positive and finite", text_of(at(0).type, coefficient),
                name(at(0).type));
    }

    void check_convert() const {
        require_same_shape(0, 1);
        require(at(0).type != at(1).type, Part::Type, "{} and {} have the same type; copy the tensor instead", text(0),
                text(1));
        check_conversion(0, 1);
    }

    void check_set_rows() const {
        for (std::size_t i = 0; i < 3; ++i) require(at(i).rank() == 4, Part::Rank, "{} needs four dimensions", text(i));
        require_same_shape(0, 3);
        require_same_type(0, 3);
        const Sizes& data = at(0).shape;
        const Sizes& rows = at(1).shape;
        const Sizes& indices = at(2).shape;
        require(rows[0] == data[0] && rows[1] == data[1] && rows[3] == data[3], Part::Shape,
                "{} and {} may differ only in their third extent", text(1), text(0));
        require(indices[0] == 1 && data[0] % indices[1] == 0 && data[1] % indices[2] == 0 && indices[3] == rows[2],
                Part::Shape, "{} needs the shape [1, a divisor of {}, a divisor of {}, {}]", text(2), data[0], data[1],
                rows[2]);
        require(is_integer(at(2).type), Part::Type, "{} needs an integer type", text(2));
        check_conversion(1, 3);
    }

    void check_error_bound() const {
        const std::optional<double> bound = m_operation.max_error;
        require(!bound || *bound >= 0, Part::Attribute, "the error bound must be a number of 0 or more");
        const Type type = m_tensors.back().type;
        const bool is_exact =
            is_integer(type) || type == Type::Bool || (m_operation.id == Id::Convert && widens_to(at(0).type, type));
        require(!bound || *bound >= 0.5 || is_exact, Part::ErrorBound,
                "no result in {} is sure to be within {} ulp; rounding alone takes 0.5", name(type), bound.value_or(0));
    }

private:
    template <class... Details>
    static void require(bool holds, Part part, fmt::format_string<const Details&...> reason,
                        const Details&... details) {
        if (!holds) throw Invalid(part, fmt::format(reason, details...));
    }

    const Tensor& at(std::size_t index) const { return m_tensors[index]; }
    std::string text(std::size_t index) const {
        return fmt::format("'{}' ({})", operands_of(m_operation.id)[index], at(index).text());
    }

    void require_same_shape(std::size_t a, std::size_t b) const {
        require(at(a).shape == at(b).shape, at(a).rank() == at(b).rank() ? Part::Shape : Part::Rank,
                "{} and {} differ in shape", text(a), text(b));
    }
    void require_same_type(std::size_t a, std::size_t b) const {
        require(at(a).type == at(b).type, Part::Type, "{} and {} differ in type", text(a), text(b));
    }
    void check_conversion(std::size_t from, std::size_t to) const {
        if (is_complex(at(from).type) && !is_complex(at(to).type))
            throw Unsupported(fmt::format("{} would lose the imaginary parts of {}", text(to), text(from)));
    }

    const Operation& m_operation;
    std::span<const Tensor> m_tensors;
};

} // namespace

Id built_in_named(std::string_view text) {
    std::string names;
    for (std::size_t i = 0; i < built_in_rows.size(); ++i) {
        if (built_in_rows.at(i).name == text) return static_cast<Id>(i);
        names += fmt::format("{}{}", i == 0 ? "" : ", ", built_in_rows.at(i).name);
    }
    throw Unsupported(fmt::format("ki-emu has no built-in kernel '{}', only {}", text, names));
}

void validate(const Operation& operation, std::span<const Tensor> tensors) {
    const Rules rules(operation, tensors);
    try {
        if (is_product(operation.id)) rules.check_product();
        else if (operation.id == Id::LeakyRelu) rules.check_leaky_relu();
        else if (operation.id == Id::Convert) rules.check_convert();
        else rules.check_set_rows();
        rules.check_error_bound();
    } catch (const Invalid& error) {
        throw Invalid(error.part, fmt::format("{}: {}", name(operation.id), error.what()));
    } catch (const Unsupported& error) {
        throw Unsupported(fmt::format("{}: {}", name(operation.id), error.what()));
    }
}

Tensor natural_result(const Operation& operation, std::span<const Tensor> inputs) {
    Sizes shape = inputs[0].shape;
    if (is_product(operation.id) && shape.size() >= 2 && inputs[1].rank() >= 2) {
        if (operation.trans_a) shape.end()[-2] = shape.back();
        shape.back() = inputs[1].shape.end()[operation.trans_b ? -2 : -1];
    }
    return Tensor::laid_out(inputs[operation.id == Id::Gemm ? 2 : 0].type, shape);
}

Operand operand_in(const runtime::Argument& buffer, Tensor tensor, std::string name) {
    return {std::move(tensor), buffer.data + buffer.start, std::move(name),
            buffer.promise,    buffer.undefined,           buffer.size,
            buffer.start};
}

bool overlap(const Operand& first, const Operand& second) {
    const std::less<const std::byte*> is_before;
    const std::byte* const begin = std::max(first.data, second.data, is_before);
    const std::byte* const end =
        std::min(first.data + first.tensor.span(), second.data + second.tensor.span(), is_before);
    if (!is_before(begin, end)) return false;
    if (first.data == second.data) return true;
    // Two blocks of one matrix interleave without sharing anything.
    std::vector<bool> taken(static_cast<std::size_t>(end - begin));
    bool is_shared = false;
    for (const Operand* operand : {&first, &second}) {
        for_each_index(operand->tensor.shape, [&](const Sizes& index) {
            const std::byte* const element = operand->at(index);
            for (const std::byte* byte = std::max(element, begin);
                 byte < std::min(element + size_of(operand->tensor.type), end); ++byte) {
                is_shared |= taken[byte - begin];
                taken[byte - begin] = true;
            }
        });
    }
    return is_shared;
}

Call::Call(const Operation& operation, std::vector<Operand> operands)
    : m_operation(operation), m_operands(std::move(operands)) {
    std::vector<Tensor> tensors;
    for (const Operand& each : m_operands) tensors.push_back(each.tensor);
    validate(operation, tensors);
    const Type type = result().tensor.type;
    m_operation.alpha = id() == Id::Gemm ? rounded(type, operation.alpha) : 1;
    m_operation.beta = id() == Id::Gemm ? rounded(type, operation.beta) : 0;
    m_operation.coefficient = rounded(type, operation.coefficient).real();
}

Operand Call::factor(std::size_t index) const {
    Operand own = operand(index);
    if (index == 0 ? m_operation.trans_a : m_operation.trans_b) own.tensor = own.tensor.transposed();
    return own;
}

bool Call::reads(std::size_t input) const {
    return input + 1 < m_operands.size() && (id() != Id::Gemm || input != 2 || m_operation.beta != Value());
}

bool Call::is_aliased(std::size_t input) const {
    const bool is_in_place = row_of(id()).in_place == static_cast<int>(input) && operand(input).is_same_as(result());
    return reads(input) && !is_in_place && overlap(operand(input), result());
}

Call Call::moved(std::size_t index, std::byte* data) const {
    Call other = *this;
    other.m_operands[index].data = data;
    other.m_operands[index].undefined = nullptr;
    return other;
}

std::string Call::text() const {
    std::string words = fmt::format("{} of {}", name(id()), operand(0).tensor.text());
    if (is_product(id())) words += " and " + operand(1).tensor.text();
    return result().tensor.type == operand(0).tensor.type ? words
                                                          : fmt::format("{} to {}", words, name(result().tensor.type));
}

} // namespace ki::tensors
