#include "hosts/opencl/core/tensor.hpp"

#include "hosts/opencl/core/error.hpp"
#include "tensors/opencl_numbers.hpp"

#include <algorithm>
#include <map>

namespace ki::opencl {
namespace {

tensors::Type type_numbered(cl_tensor_datatype_exp number) {
    for (std::size_t row = 1; row <= tensors::type_rows.size(); ++row)
        if (tensors::number_of(static_cast<tensors::Type>(row)) == number) return static_cast<tensors::Type>(row);
    throw Error(CL_INVALID_TENSOR_DATATYPE_EXP, fmt::format("{} is no type of a tensor's elements", number));
}

std::string layout_text(const Descriptor& descriptor) {
    return descriptor.is_opaque ? "an opaque layout" : "the strides " + tensors::text_of(descriptor.tensor.strides);
}

} // namespace

Descriptor::Descriptor(const cl_tensor_desc_exp* given) {
    require(given != nullptr, CL_INVALID_VALUE, "the tensor's descriptor is null");
    require(given->rank >= 1 && given->rank <= tensors::max_rank, CL_INVALID_VALUE,
            "a tensor has 1 to {} dimensions, not {}", tensors::max_rank, given->rank);
    const tensors::Type type = type_numbered(given->dtype);
    read_properties(*given);
    read_layout(*given);
    try {
        tensor = tensors::Tensor::laid_out(type, {given->shape, given->shape + given->rank},
                                           is_opaque ? std::nullopt : std::optional(leading_dims), leading_strides);
    } catch (const tensors::Invalid& error) {
        throw Error(error.part == tensors::Invalid::Part::Shape ? CL_INVALID_TENSOR_SHAPE_EXP
                                                                : CL_INVALID_TENSOR_LAYOUT_EXP,
                    error.what());
    }
}

void Descriptor::read_properties(const cl_tensor_desc_exp& given) {
    for (const cl_tensor_properties_exp property : given.properties) {
        if (property == CL_TENSOR_PROPERTY_NONE_EXP) return;
        require(property <= CL_TENSOR_PROPERTY_MUTABLE_LAYOUT_EXP, CL_INVALID_TENSOR_PROPERTY_EXP,
                "{:#x} is no property of a tensor", property);
        has_mutable_shape |= property == CL_TENSOR_PROPERTY_MUTABLE_SHAPE_EXP;
        has_mutable_type |= property == CL_TENSOR_PROPERTY_MUTABLE_DTYPE_EXP;
        has_mutable_layout |= property == CL_TENSOR_PROPERTY_MUTABLE_LAYOUT_EXP;
    }
    throw Error(CL_INVALID_TENSOR_PROPERTY_EXP, "the tensor's properties do not end with a zero");
}

void Descriptor::read_layout(const cl_tensor_desc_exp& given) {
    require(given.layout_type <= CL_TENSOR_LAYOUT_ML_EXP, CL_INVALID_TENSOR_LAYOUT_TYPE_EXP, "{} is no type of layout",
            given.layout_type);
    is_opaque = given.layout_type == CL_TENSOR_LAYOUT_OPAQUE_EXP;
    require(is_opaque == (given.layout == nullptr), CL_INVALID_TENSOR_LAYOUT_EXP,
            "the layout must be null if its type is opaque, and only then");
    const std::size_t count = given.rank - 1;
    if (given.layout_type == CL_TENSOR_LAYOUT_ML_EXP) {
        const cl_uint number = static_cast<const cl_tensor_layout_ml_exp*>(given.layout)->ml_type;
        require(number - 1 < tensors::ml_layouts.size(), CL_INVALID_TENSOR_LAYOUT_EXP, "{} is no ML layout", number);
        const tensors::MlLayout& layout = tensors::ml_layouts.at(number - 1);
        require(layout.name.size() == given.rank, CL_INVALID_TENSOR_LAYOUT_EXP,
                "the layout {} does not fit {} dimensions", layout.name, given.rank);
        leading_dims = layout.leading_dims();
    } else if (given.layout_type == CL_TENSOR_LAYOUT_BLAS_EXP) {
        std::copy_n(static_cast<const cl_tensor_layout_blas_exp*>(given.layout)->leading_dims, count,
                    std::back_inserter(leading_dims));
    } else if (!is_opaque) {
        const auto& layout = *static_cast<const cl_tensor_layout_blas_pitched_exp*>(given.layout);
        std::copy_n(layout.leading_dims, count, std::back_inserter(leading_dims));
        std::copy_n(layout.leading_strides, count, std::back_inserter(leading_strides));
    }
}

void Descriptor::check_fit(const Descriptor& actual, std::string_view operand) const {
    const tensors::Tensor& given = actual.tensor;
    const bool has_same_shape = given.shape == tensor.shape;
    require(given.rank() == tensor.rank() && (has_mutable_type || given.type == tensor.type) &&
                (has_mutable_shape || has_same_shape),
            CL_INVALID_ARG_VALUE, "'{}' was described as {}, and is given {}", operand, tensor.text(), given.text());
    const bool lies_alike = has_same_shape
                                ? tensors::Tensor{tensor.type, given.shape, given.strides}.lies_like(tensor)
                                : actual.leading_dims == leading_dims && actual.leading_strides == leading_strides;
    require(has_mutable_layout || (lies_alike && actual.is_opaque == is_opaque), CL_INVALID_ARG_VALUE,
            "'{}' was described with {}, and is given a tensor with {}", operand, layout_text(*this),
            layout_text(actual));
}

support::ByteSet bytes_of(const tensors::Tensor& tensor, std::uint64_t base) {
    std::multimap<std::uint64_t, std::uint64_t> by_stride;
    for (std::size_t axis = 0; axis < tensor.rank(); ++axis)
        if (tensor.shape[axis] > 1 && tensor.strides[axis] != 0)
            by_stride.emplace(tensor.strides[axis] * tensors::size_of(tensor.type), tensor.shape[axis]);
    // The axes that are dense make one row.
    std::uint64_t row = tensors::size_of(tensor.type);
    std::vector<std::uint64_t> starts{base};
    for (const auto& [stride, extent] : by_stride) {
        if (starts.size() == 1 && stride == row) {
            row *= extent;
            continue;
        }
        for (std::size_t i = 0, count = starts.size() * (extent - 1); i < count; ++i)
            starts.push_back(starts[i] + stride);
    }
    std::ranges::sort(starts);
    support::ByteSet bytes;
    for (const std::uint64_t start : starts) bytes.add(start, row);
    return bytes;
}

} // namespace ki::opencl
