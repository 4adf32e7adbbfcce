// A defined built-in kernel with the attributes that its program was created with.
#pragma once

#include "hosts/opencl/core/memory.hpp"
#include "tensors/call.hpp"

namespace ki::opencl {

class BuiltIn {
public:
    /// Throws Error: CL_DBK_UNSUPPORTED_EXP and CL_DBK_UNMET_MAX_RELATIVE_ERROR_EXP for what only this device lacks.
    BuiltIn(cl_dbk_id_exp number, const void* attributes);

    /// A kernel with no code. After its tensors, GEMM has alpha and beta, which need not be set.
    ir::Kernel signature(const std::string& kernel_name) const;
    std::size_t tensor_count() const { return tensors::operands_of(m_operation.id).size(); }

    /// `memory` may be null.
    void check_tensor(std::size_t index, const Memory* memory) const;

    /// `numbers` are the bytes of the arguments after the tensors. Throws Error if they do not go together.
    tensors::Call call_for(std::vector<tensors::Operand> operands, std::span<const std::string> numbers) const;

private:
    void read_attributes(const void* attributes);
    void read_properties(std::span<const cl_dbk_properties_exp> properties);
    void describe(std::initializer_list<const cl_tensor_desc_exp*> descriptors);

    tensors::Operation m_operation;
    std::vector<Descriptor> m_descriptors; ///< A leaky ReLU may have none.
    cl_tensor_datatype_value_exp m_coefficient{};
};

/// As CL_DEVICE_BUILT_IN_KERNELS lists them.
std::vector<std::string> built_in_names();

} // namespace ki::opencl
