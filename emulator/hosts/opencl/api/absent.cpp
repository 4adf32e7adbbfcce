// The optional parts of OpenCL 3.0 that the device does not list. Each refuses as the specification asks.
#include "hosts/opencl/api/boundary.hpp"

using namespace ki::opencl;

namespace {

/// `object` is the handle by which the call came here.
cl_int refuse(const char* feature, Kind kind, const void* object, cl_int code = CL_INVALID_OPERATION,
              const char* call = __builtin_FUNCTION()) {
    return guard(
        [&] {
            find_object(object, kind, CL_SUCCESS);
            throw Error(code, fmt::format("ki-emu does not support {}", feature));
        },
        call);
}

std::nullptr_t no_object(cl_int* error, cl_int code) {
    if (error != nullptr) *error = code;
    return nullptr;
}

} // namespace

KI_API cl_int clCreateSubDevices(cl_device_id device, const cl_device_partition_property*, cl_uint, cl_device_id*,
                                 cl_uint*) {
    return guard([&] {
        check_device(device);
        throw Error(CL_INVALID_VALUE, "ki-emu does not support sub-devices");
    });
}

KI_API cl_int clSetCommandQueueProperty(cl_command_queue queue, cl_command_queue_properties, cl_bool,
                                        cl_command_queue_properties*) {
    return refuse("changing a queue's properties", Kind::Queue, queue);
}

KI_API cl_int clEnqueueNativeKernel(cl_command_queue queue, void(CL_CALLBACK*)(void*), void*, size_t, cl_uint,
                                    const cl_mem*, const void**, cl_uint, const cl_event*, cl_event*) {
    return refuse("native kernels", Kind::Queue, queue);
}

KI_API cl_program clCreateProgramWithBuiltInKernels(cl_context context, cl_uint, const cl_device_id*, const char*,
                                                    cl_int* error) {
    return no_object(error,
                     refuse("built-in kernels without attributes; see clCreateProgramWithDefinedBuiltInKernelsEXP",
                            Kind::Context, context, CL_INVALID_VALUE));
}

KI_API cl_int clSetProgramReleaseCallback(cl_program program, void(CL_CALLBACK*)(cl_program, void*), void*) {
    return refuse("destructors of program-scope variables", Kind::Program, program);
}
