// What a descriptor says about a tensor.
#pragma once

#include "dbk/tensor.hpp"
#include "ki/cl_tensors.h"

namespace ki::opencl {

struct Descriptor {
    /// Throws Error.
    explicit Descriptor(const cl_tensor_desc_exp* given);

    /// Throws unless `actual` may be the argument that this describes, which is named `operand`.
    void check_fit(const Descriptor& actual, std::string_view operand) const;

    dbk::Tensor tensor;
    dbk::Sizes leading_dims;
    dbk::Sizes leading_strides; ///< Empty unless it is pitched.
    bool is_opaque = false;
    bool has_mutable_shape = false;
    bool has_mutable_type = false;
    bool has_mutable_layout = false;

private:
    void read_properties(const cl_tensor_desc_exp& given);
    void read_layout(const cl_tensor_desc_exp& given);
};

} // namespace ki::opencl
