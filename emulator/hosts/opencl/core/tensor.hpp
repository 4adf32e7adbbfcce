// What a descriptor says about a tensor.
#pragma once

#include "ki/cl_tensors.h"
#include "support/byte_set.hpp"
#include "tensors/tensor.hpp"

namespace ki::opencl {

struct Descriptor {
    /// Throws Error.
    explicit Descriptor(const cl_tensor_desc_exp* given);

    /// Throws unless `actual` may be the argument that this describes, which is named `operand`.
    void check_fit(const Descriptor& actual, std::string_view operand) const;

    tensors::Tensor tensor;
    tensors::Sizes leading_dims;
    tensors::Sizes leading_strides; ///< Empty unless it is pitched.
    bool is_opaque = false;
    bool has_mutable_shape = false;
    bool has_mutable_type = false;
    bool has_mutable_layout = false;

private:
    void read_properties(const cl_tensor_desc_exp& given);
    void read_layout(const cl_tensor_desc_exp& given);
};

/// Returns the offsets of all elements, each plus `base`.
support::ByteSet bytes_of(const tensors::Tensor& tensor, std::uint64_t base);

} // namespace ki::opencl
