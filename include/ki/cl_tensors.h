/* OpenCL's draft extensions cl_exp_tensor and cl_exp_defined_builtin_kernels, for C and C++.
 *
 * The drafts assign no numbers. Those here, and the layouts of the structs, are PoCL 7.1's, except where a comment
 * says that one is ki-emu's own. Functions come from clGetExtensionFunctionAddressForPlatform.
 * docs/built-in-kernels.md is the manual. */
#ifndef KI_CL_TENSORS_H
#define KI_CL_TENSORS_H

#include <CL/cl.h>

#ifdef __cplusplus
extern "C" {
#endif

/* ---- Tensors */

#define CL_EXP_TENSOR_EXTENSION_VERSION CL_MAKE_VERSION(0, 2, 1)

#define CL_MEM_TENSOR_EXP 0x8000
#define CL_BUFFER_CREATE_TYPE_TENSOR_VIEW_EXP 0x12340001
#define CL_MEM_MAX_TENSOR_RANK_EXP 20
#define CL_MAX_TENSOR_PROPERTIES_EXP 16
#define CL_TENSOR_DESC_MAX_RANK_EXP CL_MEM_MAX_TENSOR_RANK_EXP
#define CL_TENSOR_DESC_MAX_PROPERTIES_EXP CL_MAX_TENSOR_PROPERTIES_EXP

#define CL_INVALID_TENSOR_LAYOUT_EXP (-2309)
#define CL_INVALID_TENSOR_RANK_EXP (-2310)
#define CL_INVALID_TENSOR_SHAPE_EXP (-2311)
#define CL_INVALID_TENSOR_DATATYPE_EXP (-2312)
#define CL_INVALID_TENSOR_PROPERTY_EXP (-2313)
#define CL_INVALID_TENSOR_DTYPE_EXP CL_INVALID_TENSOR_DATATYPE_EXP
#define CL_INVALID_TENSOR_LAYOUT_TYPE_EXP (-4901) /* ki-emu's own */

/* ki-emu's own: queries of a device, which all give a size_t, and types of commands. */
#define CL_DEVICE_MAX_TENSOR_ARGS_EXP 0x4b490010
#define CL_DEVICE_MAX_TENSOR_RANK_EXP 0x4b490011
#define CL_DEVICE_MAX_TENSOR_ELEMENTS_EXP 0x4b490012
#define CL_DEVICE_MAX_TENSOR_STRIDE_EXP 0x4b490013
#define CL_DEVICE_MAX_TENSOR_PITCH_EXP CL_DEVICE_MAX_TENSOR_STRIDE_EXP
#define CL_COMMAND_IMPORT_FROM_TENSOR_EXP 0x4b490020
#define CL_COMMAND_EXPORT_TO_TENSOR_EXP 0x4b490021
#define CL_COMMAND_COPY_TENSOR_EXP 0x4b490022

typedef cl_uint cl_tensor_datatype_exp;
enum {
    CL_TENSOR_DTYPE_UINT4_EXP = 1,
    CL_TENSOR_DTYPE_UINT8_EXP,
    CL_TENSOR_DTYPE_UINT16_EXP,
    CL_TENSOR_DTYPE_UINT32_EXP,
    CL_TENSOR_DTYPE_UINT64_EXP,
    CL_TENSOR_DTYPE_INT4_EXP,
    CL_TENSOR_DTYPE_INT8_EXP,
    CL_TENSOR_DTYPE_INT16_EXP,
    CL_TENSOR_DTYPE_INT32_EXP,
    CL_TENSOR_DTYPE_INT64_EXP,
    CL_TENSOR_DTYPE_FP8E4M3_EXP,
    CL_TENSOR_DTYPE_FP8E5M2_EXP,
    CL_TENSOR_DTYPE_FP16_EXP,
    CL_TENSOR_DTYPE_FP32_EXP,
    CL_TENSOR_DTYPE_FP64_EXP,
    CL_TENSOR_DTYPE_BFLOAT16_EXP,
    CL_TENSOR_DTYPE_COMPLEX64_EXP,
    CL_TENSOR_DTYPE_COMPLEX128_EXP,
    CL_TENSOR_DTYPE_BOOL_EXP = 0x4b490030 /* ki-emu's own */
};

typedef cl_uint cl_tensor_layout_type_exp;
enum {
    CL_TENSOR_LAYOUT_OPAQUE_EXP,
    CL_TENSOR_LAYOUT_BLAS_EXP,
    CL_TENSOR_LAYOUT_BLAS_PITCHED_EXP,
    CL_TENSOR_LAYOUT_ML_EXP
};

typedef cl_uint cl_tensor_layout_ml_type_exp;
enum {
    CL_TENSOR_LAYOUT_ML_C_EXP = 1,
    CL_TENSOR_LAYOUT_ML_NC_EXP,
    CL_TENSOR_LAYOUT_ML_CN_EXP,
    CL_TENSOR_LAYOUT_ML_HW_EXP,
    CL_TENSOR_LAYOUT_ML_WH_EXP,
    CL_TENSOR_LAYOUT_ML_CHW_EXP,
    CL_TENSOR_LAYOUT_ML_NCHW_EXP,
    CL_TENSOR_LAYOUT_ML_NHWC_EXP
};

/* In a built-in's attributes, each lets the argument differ in that way. None takes a value. */
typedef cl_ulong cl_tensor_properties_exp;
enum {
    CL_TENSOR_PROPERTY_NONE_EXP,
    CL_TENSOR_PROPERTY_MUTABLE_SHAPE_EXP,
    CL_TENSOR_PROPERTY_MUTABLE_DTYPE_EXP,
    CL_TENSOR_PROPERTY_MUTABLE_LAYOUT_EXP
};

typedef cl_ulong cl_tensor_shape_exp;
typedef cl_ulong cl_tensor_stride_exp;
typedef cl_uint cl_tensor_dim_exp;

typedef struct {
    cl_uint rank;
    cl_tensor_datatype_exp dtype;
    cl_tensor_properties_exp properties[CL_MAX_TENSOR_PROPERTIES_EXP]; /* ended by 0 */
    cl_tensor_shape_exp shape[CL_MEM_MAX_TENSOR_RANK_EXP]; /* the outermost first */
    const void* layout; /* one of the next three, or null if opaque */
    cl_tensor_layout_type_exp layout_type;
} cl_tensor_desc_exp;

/* All dimensions but the slowest, the fastest first: {1} is a row-major matrix. */
typedef struct {
    cl_tensor_dim_exp leading_dims[CL_MEM_MAX_TENSOR_RANK_EXP];
} cl_tensor_layout_blas_exp;

/* Each stride, in elements, is that of the next slower dimension. */
typedef struct {
    cl_tensor_dim_exp leading_dims[CL_MEM_MAX_TENSOR_RANK_EXP];
    cl_tensor_stride_exp leading_strides[CL_MEM_MAX_TENSOR_RANK_EXP];
} cl_tensor_layout_blas_pitched_exp;

typedef struct {
    cl_tensor_layout_ml_type_exp ml_type;
} cl_tensor_layout_ml_exp;

/* For clCreateSubBuffer. */
typedef struct {
    size_t origin; /* in bytes */
    const cl_tensor_desc_exp* tensor_desc;
} cl_tensor_view_exp;

/* An import reads the tensor, and an export writes it. The other side is a buffer or the host's memory. */
typedef cl_int(CL_API_CALL* clEnqueueImportFromTensorEXP_fn)(cl_command_queue queue, cl_mem tensor, cl_bool is_blocking,
                                                             const size_t* tensor_origin, const size_t* mem_origin,
                                                             const size_t* region, const size_t* mem_pitch,
                                                             cl_mem buffer, void* host_ptr, cl_uint wait_count,
                                                             const cl_event* waits, cl_event* event);
typedef cl_int(CL_API_CALL* clEnqueueExportToTensorEXP_fn)(cl_command_queue queue, cl_mem tensor, cl_bool is_blocking,
                                                           const size_t* tensor_origin, const size_t* mem_origin,
                                                           const size_t* region, const size_t* mem_pitch, cl_mem buffer,
                                                           const void* host_ptr, cl_uint wait_count,
                                                           const cl_event* waits, cl_event* event);
typedef cl_int(CL_API_CALL* clEnqueueCopyTensorEXP_fn)(cl_command_queue queue, cl_mem source, cl_mem target,
                                                       const cl_tensor_shape_exp* source_origin,
                                                       const cl_tensor_shape_exp* target_origin,
                                                       const cl_tensor_shape_exp* region, cl_uint wait_count,
                                                       const cl_event* waits, cl_event* event);

/* The same for cl_khr_command_buffer. The queue and the last argument are null. */
struct _cl_command_buffer_khr;
typedef cl_int(CL_API_CALL* clCommandImportFromTensorEXP_fn)(
    struct _cl_command_buffer_khr* commands, cl_command_queue queue, cl_mem tensor, const size_t* tensor_origin,
    const size_t* mem_origin, const size_t* region, const size_t* mem_pitch, cl_mem buffer, void* host_ptr,
    cl_uint wait_count, const cl_uint* waits, cl_uint* sync_point, void* mutable_handle);
typedef cl_int(CL_API_CALL* clCommandExportToTensorEXP_fn)(
    struct _cl_command_buffer_khr* commands, cl_command_queue queue, cl_mem tensor, const size_t* tensor_origin,
    const size_t* mem_origin, const size_t* region, const size_t* mem_pitch, cl_mem buffer, const void* host_ptr,
    cl_uint wait_count, const cl_uint* waits, cl_uint* sync_point, void* mutable_handle);

/* ---- Defined built-in kernels */

#define CL_EXP_DEFINED_BUILTIN_KERNELS_EXTENSION_VERSION CL_MAKE_VERSION(0, 3, 1)

#define CL_DBK_MAX_PROPERTIES_EXP 16
#define CL_MAX_DBK_PROPERTIES CL_DBK_MAX_PROPERTIES_EXP

#define CL_DBK_INVALID_ID_EXP (-2306)
#define CL_DBK_INVALID_ATTRIBUTE_EXP (-2307)
#define CL_DBK_UNSUPPORTED_EXP (-2308)
#define CL_INVALID_DBK_ID_EXP CL_DBK_INVALID_ID_EXP
#define CL_INVALID_DBK_ATTRIBUTE_EXP CL_DBK_INVALID_ATTRIBUTE_EXP
#define CL_DBK_UNSUPPORTED_PROPERTY_EXP (-4902) /* ki-emu's own */
#define CL_DBK_UNMET_MAX_RELATIVE_ERROR_EXP (-4903) /* ki-emu's own */

typedef cl_uint cl_dbk_id_exp;
enum {
    CL_DBK_GEMM_EXP = 38,
    CL_DBK_MATMUL_EXP = 39,
    CL_DBK_CONVERT_EXP = 45,
    CL_DBK_SET_ROWS_EXP = 46,
    CL_DBK_LEAKY_RELU_EXP = 0x4b490040 /* ki-emu's own */
};

typedef cl_ulong cl_dbk_properties_exp;
enum {
    CL_DBK_PROPERTY_MAX_RELATIVE_ERROR_EXP = 1, /* then a number of ulp: an integer, or the bits of a float */
    CL_DBK_PROPERTY_NON_DETERMINISTIC_EXP, /* alone, or then CL_TRUE */
    CL_DBK_PROPERTY_ALLOW_FTZ_EXP
};

/* A bfloat16 is in `us`, a complex64 fills all 8 bytes, and `raw` points to a complex128. */
typedef union {
    cl_char sc;
    cl_uchar uc;
    cl_short ss;
    cl_ushort us;
    cl_int si;
    cl_uint ui;
    cl_long sl;
    cl_ulong ul;
    cl_half fh;
    cl_float ff;
    cl_double fd;
    void* raw;
} cl_tensor_datatype_value_exp;
typedef cl_tensor_datatype_value_exp cl_tensor_datatype_union_exp;

typedef struct {
    cl_tensor_desc_exp a, b, c_in, c_out;
    cl_bool trans_a, trans_b;
    cl_tensor_datatype_value_exp alpha, beta; /* in the type of c_out */
    cl_dbk_properties_exp kernel_props[CL_DBK_MAX_PROPERTIES_EXP];
} cl_dbk_attributes_gemm_exp;

typedef struct {
    cl_tensor_desc_exp a, b, c;
    cl_bool trans_a, trans_b;
    cl_dbk_properties_exp kernel_props[CL_DBK_MAX_PROPERTIES_EXP];
} cl_dbk_attributes_matmul_exp;

/* The coefficient has the type of the tensors that the kernel is launched with. */
typedef struct {
    cl_tensor_datatype_value_exp coefficient;
    cl_dbk_properties_exp kernel_props[CL_DBK_MAX_PROPERTIES_EXP];
} cl_dbk_attributes_leaky_relu_exp;

/* The other form in the draft, which fixes the tensors. The name is ki-emu's own. */
typedef struct {
    cl_tensor_desc_exp in, out;
    cl_dbk_attributes_leaky_relu_exp rest;
} cl_dbk_attributes_described_leaky_relu_exp;

typedef struct {
    cl_tensor_desc_exp src, dst;
    cl_dbk_properties_exp kernel_props[CL_DBK_MAX_PROPERTIES_EXP];
} cl_dbk_attributes_convert_exp;

typedef struct {
    cl_tensor_desc_exp data_in, rows, indices, data_out;
} cl_dbk_attributes_set_rows_exp;

typedef cl_program(CL_API_CALL* clCreateProgramWithDefinedBuiltInKernelsEXP_fn)(
    cl_context context, cl_uint device_count, const cl_device_id* devices, cl_uint kernel_count,
    const cl_dbk_id_exp* kernel_ids, const char** kernel_names, const void** kernel_attributes, cl_int* device_support,
    cl_int* error);

#ifdef __cplusplus
}
#endif

#endif
