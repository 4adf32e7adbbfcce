#include "tensors/claim.hpp"

#include "support/text.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

namespace ki::tensors {
namespace {

using support::split;

/// Blanks within brackets part nothing.
std::vector<std::string> words_in(std::string_view text) {
    std::vector<std::string> words(1);
    bool is_enclosed = false;
    for (const char letter : text) {
        is_enclosed = letter == '[' || (is_enclosed && letter != ']');
        if (std::isspace(static_cast<unsigned char>(letter)) == 0) words.back() += letter;
        else if (!is_enclosed && !words.back().empty()) words.emplace_back();
    }
    if (words.size() > 1 && words.back().empty()) words.pop_back();
    return words;
}

/// A pair of floats is a complex number.
std::optional<Type> type_in(const ir::Layout& layout) {
    if (layout.fields.size() != 1) return std::nullopt;
    const Type scalar = type_of(layout.fields[0].scalar);
    for (const Type complex : {Type::Complex64, Type::Complex128})
        if (layout.fields[0].count == 2 && part_of(complex) == scalar) return complex;
    return scalar;
}

} // namespace

Claim::Claim(const ir::Kernel& kernel) : m_kernel(kernel) {
    with_context(fmt::format("in the annotation of kernel {}: ", kernel.name), [&] {
        const std::vector<std::string> words = words_in(kernel.equal_to);
        m_operation.id = built_in_named(words[0]);
        m_operands.resize(operands_of(id()).size());
        for (const std::string& word : std::span(words).subspan(1)) read_word(word);
        for (std::size_t i = 0; i < m_operands.size(); ++i)
            if (m_operands[i].parameter == ir::none)
                throw BadInput(fmt::format("{} needs '{}=PARAMETER[EXTENTS]'", name(id()), operands_of(id())[i]));
    });
}

void Claim::read_word(std::string_view word) {
    const std::string_view key = word.substr(0, word.find('='));
    const std::string_view value = word.substr(std::min(key.size() + 1, word.size()));
    const std::span operands = operands_of(id());
    if (const auto operand = std::ranges::find(operands, key); operand != operands.end())
        m_operands[operand - operands.begin()] = read_tensor(value);
    else if (is_product(id()) && word == "trans_a") m_operation.trans_a = true;
    else if (is_product(id()) && word == "trans_b") m_operation.trans_b = true;
    else if (id() == Id::Gemm && (key == "alpha" || key == "beta"))
        m_numbers.at(key == "alpha" ? 0 : 1) = read_number(value);
    else if (id() == Id::LeakyRelu && key == "coefficient") m_numbers[2] = read_number(value);
    else
        throw BadInput(
            fmt::format("{} takes no '{}'; its operands are {}", name(id()), word, fmt::join(operands, ", ")));
}

std::size_t Claim::parameter_named(std::string_view name) const {
    const auto found = std::ranges::find(m_kernel.parameters, name, &ir::Parameter::name);
    if (found == m_kernel.parameters.end()) throw BadInput(fmt::format("the kernel has no parameter '{}'", name));
    return static_cast<std::size_t>(found - m_kernel.parameters.begin());
}

Claim::Number Claim::read_number(std::string_view text) const {
    if (text.empty() || (std::isalpha(static_cast<unsigned char>(text[0])) == 0 && text[0] != '_'))
        return {parse_value(text)};
    const std::size_t index = parameter_named(text);
    const ir::Parameter& parameter = m_kernel.parameters[index];
    const std::optional<Type> type = type_in(parameter.layout);
    if (parameter.is_pointer() || !type || size_of(*type) != parameter.layout.size)
        throw BadInput(fmt::format("'{}' is no number", parameter.declaration));
    return {0, index};
}

Claim::TensorSpec Claim::read_tensor(std::string_view text) const {
    const std::size_t open = text.find('[');
    if (open == text.npos || !text.ends_with(']')) throw BadInput(fmt::format("'{}' is not PARAMETER[EXTENTS]", text));
    const std::vector<std::string_view> names = split(text.substr(0, open), ':');
    TensorSpec place{parameter_named(names[0])};
    const ir::Parameter& parameter = m_kernel.parameters[place.parameter];
    if ((parameter.space != ir::Space::Global && parameter.space != ir::Space::Constant) || parameter.is_image())
        throw BadInput(fmt::format("'{}' is no buffer", parameter.declaration));
    const std::optional<Type> type = names.size() > 1 ? type_named(names.back()) : type_in(parameter.layout);
    if (!type)
        throw BadInput(fmt::format("'{}' needs a type, as in {}:float32[...]", parameter.declaration, parameter.name));
    place.type = *type;
    for (const std::string_view dimension : split(text.substr(open + 1, text.size() - open - 2), ',')) {
        const std::size_t colon = dimension.find(':');
        place.shape.push_back(read_number(dimension.substr(0, colon)));
        if (colon != dimension.npos) place.strides.push_back(read_number(dimension.substr(colon + 1)));
    }
    if (!place.strides.empty() && place.strides.size() != place.shape.size())
        throw BadInput(fmt::format("'{}' needs a stride for each dimension, or for none", text));
    return place;
}

Value Claim::value_of(const Number& number, std::span<const runtime::Argument> arguments) const {
    if (number.parameter == ir::none) return number.literal;
    return load(*type_in(m_kernel.parameters[number.parameter].layout), arguments[number.parameter].data);
}

std::optional<Call> Claim::call_for(std::span<const runtime::Argument> arguments) const {
    const auto sizes_of = [&](const std::vector<Number>& numbers) {
        Sizes sizes;
        for (const Number& number : numbers) {
            const Value value = value_of(number, arguments);
            if (rounded(Type::UInt64, value) != value)
                throw BadInput(text_of(Type::Float64, value) + " is no extent or stride");
            sizes.push_back(wrapped(value.real()));
        }
        return sizes;
    };
    std::vector<Operand> operands;
    for (const TensorSpec& place : m_operands) {
        const Sizes shape = sizes_of(place.shape);
        if (std::ranges::count(shape, 0) != 0) return std::nullopt;
        const Tensor tensor = place.strides.empty() ? Tensor::laid_out(place.type, shape)
                                                    : Tensor::strided(place.type, shape, sizes_of(place.strides));
        const runtime::Argument& argument = arguments[place.parameter];
        const std::string& parameter = m_kernel.parameters[place.parameter].name;
        if (argument.data == nullptr || argument.start > argument.size ||
            tensor.span() > argument.size - argument.start)
            throw BadInput(fmt::format("{} takes {} bytes, and '{}' has {}", tensor.text(), tensor.span(), parameter,
                                       argument.size - std::min(argument.start, argument.size)));
        operands.push_back(operand_in(argument, tensor, "'" + parameter + "'"));
    }
    Operation operation = m_operation;
    operation.alpha = value_of(m_numbers[0], arguments);
    operation.beta = value_of(m_numbers[1], arguments);
    operation.coefficient = value_of(m_numbers[2], arguments).real();
    return Call(operation, std::move(operands));
}

} // namespace ki::tensors
