// The numbers by which OpenCL's extensions know types, layouts and built-ins. For the driver and for its clients.
#pragma once

#include "ki/cl_tensors.h"
#include "tensors/call.hpp"

namespace ki::tensors {

constexpr cl_tensor_datatype_exp number_of(Type type) {
    return type == Type::Bool ? cl_tensor_datatype_exp{CL_TENSOR_DTYPE_BOOL_EXP}
                              : static_cast<cl_tensor_datatype_exp>(type);
}

/// By Id.
inline constexpr std::array<cl_dbk_id_exp, built_in_rows.size()> built_in_numbers{
    CL_DBK_GEMM_EXP, CL_DBK_MATMUL_EXP, CL_DBK_LEAKY_RELU_EXP, CL_DBK_CONVERT_EXP, CL_DBK_SET_ROWS_EXP};

struct MlLayout {
    std::string_view name; ///< A letter for each dimension.
    std::array<std::uint8_t, 3> leading;

    Sizes leading_dims() const { return {leading.begin(), leading.begin() + name.size() - 1}; }
};

/// From CL_TENSOR_LAYOUT_ML_C_EXP on.
inline constexpr std::array ml_layouts{MlLayout{"C", {}},           MlLayout{"NC", {1}},        MlLayout{"CN", {0}},
                                       MlLayout{"HW", {1}},         MlLayout{"WH", {0}},        MlLayout{"CHW", {2, 1}},
                                       MlLayout{"NCHW", {3, 2, 1}}, MlLayout{"NHWC", {1, 3, 2}}};

} // namespace ki::tensors
