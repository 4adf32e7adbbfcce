// libki-pocl: the driver as KernelAbstractions.jl's own CPU back end looks for it. That calls PoCL's internal names,
// asks for PoCL's vendor, and passes the addresses of Julia's arrays without announcing them.
#include "hosts/opencl/core/extensions.hpp"

#include <CL/cl_ext.h>
#include <CL/cl_icd.h>

#include <cstring>
#include <string_view>
#include <vector>

#define KI_EXPORT extern "C" __attribute__((visibility("default")))

namespace {

/// A call by name might reach an ICD loader in the same process. Null if the driver refuses its options.
const cl_icd_dispatch* driver() {
    cl_platform_id platform = nullptr;
    clIcdGetPlatformIDsKHR(1, &platform, nullptr);
    return platform == nullptr ? nullptr : *reinterpret_cast<const cl_icd_dispatch**>(platform);
}

} // namespace

KI_EXPORT cl_int POclGetPlatformIDs(cl_uint capacity, cl_platform_id* platforms, cl_uint* count) {
    return clIcdGetPlatformIDsKHR(capacity, platforms, count);
}

KI_EXPORT cl_int POclGetPlatformInfo(cl_platform_id platform, cl_platform_info name, size_t capacity, void* value,
                                     size_t* size) {
    if (driver() == nullptr) return CL_INVALID_PLATFORM;
    if (name != CL_PLATFORM_VENDOR) return driver()->clGetPlatformInfo(platform, name, capacity, value, size);
    constexpr std::string_view vendor = "The pocl project";
    if (value != nullptr && capacity <= vendor.size()) return CL_INVALID_VALUE;
    if (value != nullptr) std::memcpy(value, vendor.data(), vendor.size() + 1);
    if (size != nullptr) *size = vendor.size() + 1;
    return CL_SUCCESS;
}

KI_EXPORT cl_int POclGetDeviceIDs(cl_platform_id platform, cl_device_type type, cl_uint capacity, cl_device_id* devices,
                                  cl_uint* count) {
    return driver() == nullptr ? CL_INVALID_PLATFORM
                               : driver()->clGetDeviceIDs(platform, type, capacity, devices, count);
}

KI_EXPORT cl_context POclCreateContext(const cl_context_properties* properties, cl_uint count,
                                       const cl_device_id* devices,
                                       void(CL_CALLBACK* notify)(const char*, const void*, size_t, void*),
                                       void* user_data, cl_int* error) {
    std::vector<cl_context_properties> all{ki::opencl::context_host_addresses, CL_TRUE};
    for (; properties != nullptr && *properties != 0; properties += 2)
        all.insert(all.end(), properties, properties + 2);
    all.push_back(0);
    return driver()->clCreateContext(all.data(), count, devices, notify, user_data, error);
}

#define KI_FORWARD(Result, name, parameters, arguments)                                                                \
    KI_EXPORT Result PO##name parameters { return driver()->name arguments; }
#define KI_FORWARD_QUERY(name, Handle)                                                                                 \
    KI_FORWARD(cl_int, name, (Handle handle, cl_uint query, size_t capacity, void* value, size_t* size),               \
               (handle, query, capacity, value, size))
#define KI_FORWARD_DEVICE_QUERY(name, Handle)                                                                          \
    KI_FORWARD(cl_int, name,                                                                                           \
               (Handle handle, cl_device_id device, cl_uint query, size_t capacity, void* value, size_t* size),        \
               (handle, device, query, capacity, value, size))
#define KI_FORWARD_UNARY(name, Handle) KI_FORWARD(cl_int, name, (Handle handle), (handle))

KI_FORWARD_QUERY(clGetDeviceInfo, cl_device_id)
KI_FORWARD_QUERY(clGetProgramInfo, cl_program)
KI_FORWARD_QUERY(clGetEventInfo, cl_event)
KI_FORWARD_DEVICE_QUERY(clGetProgramBuildInfo, cl_program)
KI_FORWARD_DEVICE_QUERY(clGetKernelWorkGroupInfo, cl_kernel)
KI_FORWARD_UNARY(clFinish, cl_command_queue)
KI_FORWARD_UNARY(clReleaseContext, cl_context)
KI_FORWARD_UNARY(clReleaseCommandQueue, cl_command_queue)
KI_FORWARD_UNARY(clReleaseProgram, cl_program)
KI_FORWARD_UNARY(clReleaseKernel, cl_kernel)
KI_FORWARD_UNARY(clReleaseEvent, cl_event)
KI_FORWARD(cl_command_queue, clCreateCommandQueue,
           (cl_context context, cl_device_id device, cl_command_queue_properties flags, cl_int* error),
           (context, device, flags, error))
KI_FORWARD(cl_program, clCreateProgramWithIL, (cl_context context, const void* module, size_t size, cl_int* error),
           (context, module, size, error))
KI_FORWARD(cl_int, clBuildProgram,
           (cl_program program, cl_uint count, const cl_device_id* devices, const char* options,
            void(CL_CALLBACK* notify)(cl_program, void*), void* user_data),
           (program, count, devices, options, notify, user_data))
KI_FORWARD(cl_kernel, clCreateKernel, (cl_program program, const char* name, cl_int* error), (program, name, error))
KI_FORWARD(cl_int, clSetKernelArg, (cl_kernel kernel, cl_uint index, size_t size, const void* value),
           (kernel, index, size, value))
KI_FORWARD(cl_int, clSetKernelArgSVMPointer, (cl_kernel kernel, cl_uint index, const void* pointer),
           (kernel, index, pointer))
KI_FORWARD(cl_int, clEnqueueNDRangeKernel,
           (cl_command_queue queue, cl_kernel kernel, cl_uint dimensions, const size_t* offset,
            const size_t* global_size, const size_t* group_size, cl_uint wait_count, const cl_event* waits,
            cl_event* event),
           (queue, kernel, dimensions, offset, global_size, group_size, wait_count, waits, event))
KI_FORWARD(cl_int, clWaitForEvents, (cl_uint count, const cl_event* events), (count, events))
