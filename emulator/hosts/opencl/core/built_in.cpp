#include "hosts/opencl/core/built_in.hpp"

#include "tensors/opencl_numbers.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <bit>
#include <cstring>

namespace ki::opencl {
namespace {

using tensors::Id;

tensors::Value value_in(const cl_tensor_datatype_value_exp& value, tensors::Type type) {
    if (tensors::size_of(type) <= sizeof value) return tensors::load(type, reinterpret_cast<const std::byte*>(&value));
    require(value.raw != nullptr, CL_DBK_INVALID_ATTRIBUTE_EXP, "a {} is given by its address in 'raw', which is null",
            name(type));
    return tensors::load(type, static_cast<const std::byte*>(value.raw));
}

/// The draft asks for a float, and its sample gives an integer. As bits, small integers are subnormal floats.
double bound_in(cl_dbk_properties_exp bits) {
    if (bits > UINT32_MAX) return std::bit_cast<double>(bits);
    const auto single = std::bit_cast<float>(static_cast<std::uint32_t>(bits));
    return std::fpclassify(single) == FP_SUBNORMAL ? static_cast<double>(bits) : single;
}

/// As a coefficient, the first bytes of a descriptor would be subnormal in each type of 16 bits or more.
bool starts_with_descriptor(const void* attributes) {
    std::array<cl_uint, 2> words{};
    std::memcpy(words.data(), attributes, sizeof words);
    return words[0] - 1 < tensors::max_rank && words[1] - 1 < CL_TENSOR_DTYPE_COMPLEX128_EXP;
}

/// Turns the library's errors into OpenCL's.
template <class Action>
auto validating(cl_int if_invalid, cl_int if_unmet, cl_int if_unsupported, const Action& action) {
    try {
        return action();
    } catch (const tensors::Invalid& error) {
        throw Error(error.part == tensors::Invalid::Part::ErrorBound ? if_unmet : if_invalid, error.what());
    } catch (const Unsupported& error) {
        throw Error(if_unsupported, error.what());
    }
}

} // namespace

std::vector<std::string> built_in_names() {
    std::vector<std::string> names;
    for (const tensors::BuiltInRow& row : tensors::built_in_rows) names.push_back(std::string(row.name) + "_exp");
    return names;
}

BuiltIn::BuiltIn(cl_dbk_id_exp number, const void* attributes) {
    const auto* const found = std::ranges::find(tensors::built_in_numbers, number);
    require(found != tensors::built_in_numbers.end(), CL_DBK_UNSUPPORTED_EXP,
            "ki-emu has no built-in kernel with the id {}, only {}", number,
            fmt::to_string(fmt::join(built_in_names(), ", ")));
    m_operation.id = static_cast<Id>(found - tensors::built_in_numbers.begin());
    require(attributes != nullptr, CL_DBK_INVALID_ATTRIBUTE_EXP, "the attributes of {} are null", name(m_operation.id));
    read_attributes(attributes);
    if (m_descriptors.empty()) return;
    std::vector<tensors::Tensor> tensors;
    for (const Descriptor& descriptor : m_descriptors) tensors.push_back(descriptor.tensor);
    if (m_operation.id == Id::LeakyRelu && tensors::kind_of(tensors[0].type) == tensors::Kind::Float)
        m_operation.coefficient = value_in(m_coefficient, tensors[0].type).real();
    validating(CL_DBK_INVALID_ATTRIBUTE_EXP, CL_DBK_UNMET_MAX_RELATIVE_ERROR_EXP, CL_DBK_UNSUPPORTED_EXP,
               [&] { tensors::validate(m_operation, tensors); });
}

void BuiltIn::read_attributes(const void* attributes) {
    const auto read_product = [&](const auto& given) {
        m_operation.trans_a = given.trans_a != CL_FALSE;
        m_operation.trans_b = given.trans_b != CL_FALSE;
        read_properties(given.kernel_props);
    };
    if (m_operation.id == Id::Gemm) {
        const auto& given = *static_cast<const cl_dbk_attributes_gemm_exp*>(attributes);
        describe({&given.a, &given.b, &given.c_in, &given.c_out});
        m_operation.alpha = value_in(given.alpha, m_descriptors[3].tensor.type);
        m_operation.beta = value_in(given.beta, m_descriptors[3].tensor.type);
        read_product(given);
    } else if (m_operation.id == Id::Matmul) {
        const auto& given = *static_cast<const cl_dbk_attributes_matmul_exp*>(attributes);
        describe({&given.a, &given.b, &given.c});
        read_product(given);
    } else if (m_operation.id == Id::LeakyRelu) {
        if (starts_with_descriptor(attributes)) {
            const auto& whole = *static_cast<const cl_dbk_attributes_described_leaky_relu_exp*>(attributes);
            describe({&whole.in, &whole.out});
            attributes = &whole.rest;
        }
        const auto& given = *static_cast<const cl_dbk_attributes_leaky_relu_exp*>(attributes);
        m_coefficient = given.coefficient;
        read_properties(given.kernel_props);
    } else if (m_operation.id == Id::Convert) {
        const auto& given = *static_cast<const cl_dbk_attributes_convert_exp*>(attributes);
        describe({&given.src, &given.dst});
        read_properties(given.kernel_props);
    } else {
        const auto& given = *static_cast<const cl_dbk_attributes_set_rows_exp*>(attributes);
        describe({&given.data_in, &given.rows, &given.indices, &given.data_out});
    }
}

void BuiltIn::describe(std::initializer_list<const cl_tensor_desc_exp*> descriptors) {
    for (const cl_tensor_desc_exp* descriptor : descriptors) {
        try {
            m_descriptors.emplace_back(descriptor);
        } catch (const Error& error) {
            throw Error(CL_DBK_INVALID_ATTRIBUTE_EXP,
                        fmt::format("{}: in '{}', {}", name(m_operation.id),
                                    tensors::operands_of(m_operation.id)[m_descriptors.size()], error.what()));
        }
    }
}

void BuiltIn::read_properties(std::span<const cl_dbk_properties_exp> properties) {
    const auto at = [&](std::size_t index) {
        require(index < properties.size(), CL_DBK_INVALID_ATTRIBUTE_EXP, "the properties of {} do not end with a zero",
                name(m_operation.id));
        return properties[index];
    };
    for (std::size_t i = 0; at(i) != 0; ++i) {
        const cl_dbk_properties_exp property = at(i);
        require(property <= CL_DBK_PROPERTY_ALLOW_FTZ_EXP, CL_DBK_UNSUPPORTED_PROPERTY_EXP,
                "{:#x} is no property of {}", property, name(m_operation.id));
        if (property == CL_DBK_PROPERTY_MAX_RELATIVE_ERROR_EXP) m_operation.max_error = bound_in(at(++i));
        // CL_TRUE is also the number of the error bound, whose own value would be no property.
        else if (property == CL_DBK_PROPERTY_NON_DETERMINISTIC_EXP && at(i + 1) == CL_TRUE &&
                 (at(i + 2) == 0 || (at(i + 2) == CL_DBK_PROPERTY_MAX_RELATIVE_ERROR_EXP && at(i + 3) != 0)))
            ++i;
    }
}

ir::Kernel BuiltIn::signature(const std::string& kernel_name) const {
    ir::Kernel kernel{.name = kernel_name, .symbol = kernel_name};
    for (const std::string_view operand : tensors::operands_of(m_operation.id))
        kernel.parameters.push_back({.name = std::string(operand),
                                     .declaration = fmt::format("tensor {}", operand),
                                     .space = ir::Space::Global,
                                     .type_name = "tensor"});
    if (m_operation.id != Id::Gemm) return kernel;
    const tensors::Type type = m_descriptors[0].tensor.type;
    for (const char* number : {"alpha", "beta"})
        kernel.parameters.push_back({.name = number,
                                     .declaration = fmt::format("{} {}", name(type), number),
                                     .layout = {tensors::size_of(type)},
                                     .type_name = std::string(name(type))});
    return kernel;
}

void BuiltIn::check_tensor(std::size_t index, const Memory* memory) const {
    const std::string_view operand = tensors::operands_of(m_operation.id)[index];
    require(memory != nullptr && memory->tensor, CL_INVALID_ARG_VALUE, "'{}' of {} takes a tensor, and is given {}",
            operand, name(m_operation.id), memory == nullptr ? "null" : memory->name());
    if (!m_descriptors.empty()) m_descriptors[index].check_fit(*memory->tensor, operand);
}

tensors::Call BuiltIn::call_for(std::vector<tensors::Operand> operands, std::span<const std::string> numbers) const {
    tensors::Operation operation = m_operation;
    const tensors::Type type = operands[0].tensor.type;
    if (m_descriptors.empty() && tensors::kind_of(type) == tensors::Kind::Float)
        operation.coefficient = value_in(m_coefficient, type).real();
    for (std::size_t i = 0; operation.id == Id::Gemm && i < 2; ++i)
        if (!numbers[i].empty())
            (i == 0 ? operation.alpha : operation.beta) =
                tensors::load(m_descriptors[0].tensor.type, reinterpret_cast<const std::byte*>(numbers[i].data()));
    return validating(CL_INVALID_KERNEL_ARGS, CL_INVALID_KERNEL_ARGS, CL_INVALID_KERNEL_ARGS,
                      [&] { return tensors::Call(operation, std::move(operands)); });
}

} // namespace ki::opencl
