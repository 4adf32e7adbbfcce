#include "hosts/opencl/core/error.hpp"

#include "hosts/opencl/core/extensions.hpp"
#include "ki/cl_tensors.h"

namespace ki::opencl {

void fail(cl_int code, std::string_view reason, fmt::format_args details) {
    throw Error(code, fmt::vformat(reason, details));
}

std::string error_name(cl_int code) {
#define KI_NAME(name) std::pair(name, #name)
    for (const auto& [known, name] : {KI_NAME(CL_DEVICE_NOT_FOUND),
                                      KI_NAME(CL_MEM_OBJECT_ALLOCATION_FAILURE),
                                      KI_NAME(CL_OUT_OF_RESOURCES),
                                      KI_NAME(CL_OUT_OF_HOST_MEMORY),
                                      KI_NAME(CL_PROFILING_INFO_NOT_AVAILABLE),
                                      KI_NAME(CL_MEM_COPY_OVERLAP),
                                      KI_NAME(CL_IMAGE_FORMAT_MISMATCH),
                                      KI_NAME(CL_IMAGE_FORMAT_NOT_SUPPORTED),
                                      KI_NAME(CL_BUILD_PROGRAM_FAILURE),
                                      KI_NAME(CL_MISALIGNED_SUB_BUFFER_OFFSET),
                                      KI_NAME(CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST),
                                      KI_NAME(CL_COMPILE_PROGRAM_FAILURE),
                                      KI_NAME(CL_LINK_PROGRAM_FAILURE),
                                      KI_NAME(CL_INVALID_VALUE),
                                      KI_NAME(CL_INVALID_DEVICE_TYPE),
                                      KI_NAME(CL_INVALID_PLATFORM),
                                      KI_NAME(CL_INVALID_DEVICE),
                                      KI_NAME(CL_INVALID_CONTEXT),
                                      KI_NAME(CL_INVALID_QUEUE_PROPERTIES),
                                      KI_NAME(CL_INVALID_COMMAND_QUEUE),
                                      KI_NAME(CL_INVALID_HOST_PTR),
                                      KI_NAME(CL_INVALID_MEM_OBJECT),
                                      KI_NAME(CL_INVALID_IMAGE_FORMAT_DESCRIPTOR),
                                      KI_NAME(CL_INVALID_IMAGE_SIZE),
                                      KI_NAME(CL_INVALID_SAMPLER),
                                      KI_NAME(CL_INVALID_BINARY),
                                      KI_NAME(CL_INVALID_BUILD_OPTIONS),
                                      KI_NAME(CL_INVALID_PROGRAM),
                                      KI_NAME(CL_INVALID_PROGRAM_EXECUTABLE),
                                      KI_NAME(CL_INVALID_KERNEL_NAME),
                                      KI_NAME(CL_INVALID_KERNEL),
                                      KI_NAME(CL_INVALID_ARG_INDEX),
                                      KI_NAME(CL_INVALID_ARG_VALUE),
                                      KI_NAME(CL_INVALID_ARG_SIZE),
                                      KI_NAME(CL_INVALID_KERNEL_ARGS),
                                      KI_NAME(CL_INVALID_WORK_DIMENSION),
                                      KI_NAME(CL_INVALID_WORK_GROUP_SIZE),
                                      KI_NAME(CL_INVALID_WORK_ITEM_SIZE),
                                      KI_NAME(CL_INVALID_GLOBAL_OFFSET),
                                      KI_NAME(CL_INVALID_EVENT_WAIT_LIST),
                                      KI_NAME(CL_INVALID_EVENT),
                                      KI_NAME(CL_INVALID_OPERATION),
                                      KI_NAME(CL_INVALID_BUFFER_SIZE),
                                      KI_NAME(CL_INVALID_GLOBAL_WORK_SIZE),
                                      KI_NAME(CL_INVALID_PROPERTY),
                                      KI_NAME(CL_INVALID_IMAGE_DESCRIPTOR),
                                      KI_NAME(CL_INVALID_COMPILER_OPTIONS),
                                      KI_NAME(CL_INVALID_LINKER_OPTIONS),
                                      KI_NAME(CL_INVALID_PIPE_SIZE),
                                      KI_NAME(CL_INVALID_DEVICE_QUEUE),
                                      KI_NAME(CL_INVALID_TENSOR_LAYOUT_EXP),
                                      KI_NAME(CL_INVALID_TENSOR_LAYOUT_TYPE_EXP),
                                      KI_NAME(CL_INVALID_TENSOR_SHAPE_EXP),
                                      KI_NAME(CL_INVALID_TENSOR_DATATYPE_EXP),
                                      KI_NAME(CL_INVALID_TENSOR_PROPERTY_EXP),
                                      KI_NAME(CL_DBK_INVALID_ATTRIBUTE_EXP),
                                      KI_NAME(CL_DBK_UNSUPPORTED_EXP),
                                      KI_NAME(CL_DBK_UNSUPPORTED_PROPERTY_EXP),
                                      std::pair(invalid_command_buffer, "CL_INVALID_COMMAND_BUFFER_KHR"),
                                      std::pair(invalid_sync_point_wait_list, "CL_INVALID_SYNC_POINT_WAIT_LIST_KHR")})
        if (known == code) return name;
#undef KI_NAME
    return fmt::format("error {}", code);
}

} // namespace ki::opencl
