// The table through which the ICD loader calls the driver.
#include "hosts/opencl/api/boundary.hpp"

#include <CL/cl_icd.h>

namespace ki::opencl {
namespace {

/// For the extensions that the loader exports whether or not a driver lists them.
template <class Result, class... Arguments> void refuse(Result (*&entry)(Arguments...)) {
    entry = []([[maybe_unused]] Arguments... arguments) -> Result {
        const cl_int code = guard([] { throw Error(CL_INVALID_OPERATION, "ki-emu does not support it"); },
                                  "a function of an extension");
        if constexpr (std::is_same_v<Result, cl_int>) {
            return code;
        } else {
            if (cl_int* error = std::get<sizeof...(Arguments) - 1>(std::tie(arguments...))) *error = code;
            return nullptr;
        }
    };
}

cl_icd_dispatch make_table() {
    cl_icd_dispatch table{};
#define KI_ENTRY(name) table.name = name
    KI_ENTRY(clBuildProgram);
    KI_ENTRY(clCloneKernel);
    KI_ENTRY(clCompileProgram);
    KI_ENTRY(clCreateBuffer);
    KI_ENTRY(clCreateBufferWithProperties);
    KI_ENTRY(clCreateCommandQueue);
    KI_ENTRY(clCreateCommandQueueWithProperties);
    KI_ENTRY(clCreateContext);
    KI_ENTRY(clCreateContextFromType);
    KI_ENTRY(clCreateImage);
    KI_ENTRY(clCreateImage2D);
    KI_ENTRY(clCreateImage3D);
    KI_ENTRY(clCreateImageWithProperties);
    KI_ENTRY(clCreateKernel);
    KI_ENTRY(clCreateKernelsInProgram);
    KI_ENTRY(clCreatePipe);
    KI_ENTRY(clCreateProgramWithBinary);
    KI_ENTRY(clCreateProgramWithBuiltInKernels);
    KI_ENTRY(clCreateProgramWithIL);
    KI_ENTRY(clCreateProgramWithSource);
    KI_ENTRY(clCreateSampler);
    KI_ENTRY(clCreateSamplerWithProperties);
    KI_ENTRY(clCreateSubBuffer);
    KI_ENTRY(clCreateSubDevices);
    KI_ENTRY(clCreateUserEvent);
    KI_ENTRY(clEnqueueBarrier);
    KI_ENTRY(clEnqueueBarrierWithWaitList);
    KI_ENTRY(clEnqueueCopyBuffer);
    KI_ENTRY(clEnqueueCopyBufferRect);
    KI_ENTRY(clEnqueueCopyBufferToImage);
    KI_ENTRY(clEnqueueCopyImage);
    KI_ENTRY(clEnqueueCopyImageToBuffer);
    KI_ENTRY(clEnqueueFillBuffer);
    KI_ENTRY(clEnqueueFillImage);
    KI_ENTRY(clEnqueueMapBuffer);
    KI_ENTRY(clEnqueueMapImage);
    KI_ENTRY(clEnqueueMarker);
    KI_ENTRY(clEnqueueMarkerWithWaitList);
    KI_ENTRY(clEnqueueMigrateMemObjects);
    KI_ENTRY(clEnqueueNDRangeKernel);
    KI_ENTRY(clEnqueueNativeKernel);
    KI_ENTRY(clEnqueueReadBuffer);
    KI_ENTRY(clEnqueueReadBufferRect);
    KI_ENTRY(clEnqueueReadImage);
    KI_ENTRY(clEnqueueSVMFree);
    KI_ENTRY(clEnqueueSVMMap);
    KI_ENTRY(clEnqueueSVMMemFill);
    KI_ENTRY(clEnqueueSVMMemcpy);
    KI_ENTRY(clEnqueueSVMMigrateMem);
    KI_ENTRY(clEnqueueSVMUnmap);
    KI_ENTRY(clEnqueueTask);
    KI_ENTRY(clEnqueueUnmapMemObject);
    KI_ENTRY(clEnqueueWaitForEvents);
    KI_ENTRY(clEnqueueWriteBuffer);
    KI_ENTRY(clEnqueueWriteBufferRect);
    KI_ENTRY(clEnqueueWriteImage);
    KI_ENTRY(clFinish);
    KI_ENTRY(clFlush);
    KI_ENTRY(clGetCommandQueueInfo);
    KI_ENTRY(clGetContextInfo);
    KI_ENTRY(clGetDeviceAndHostTimer);
    KI_ENTRY(clGetDeviceIDs);
    KI_ENTRY(clGetDeviceInfo);
    KI_ENTRY(clGetEventInfo);
    KI_ENTRY(clGetEventProfilingInfo);
    KI_ENTRY(clGetExtensionFunctionAddress);
    KI_ENTRY(clGetExtensionFunctionAddressForPlatform);
    KI_ENTRY(clGetHostTimer);
    KI_ENTRY(clGetImageInfo);
    KI_ENTRY(clGetKernelArgInfo);
    KI_ENTRY(clGetKernelInfo);
    KI_ENTRY(clGetKernelSubGroupInfo);
    KI_ENTRY(clGetKernelWorkGroupInfo);
    KI_ENTRY(clGetMemObjectInfo);
    KI_ENTRY(clGetPipeInfo);
    KI_ENTRY(clGetPlatformIDs);
    KI_ENTRY(clGetPlatformInfo);
    KI_ENTRY(clGetProgramBuildInfo);
    KI_ENTRY(clGetProgramInfo);
    KI_ENTRY(clGetSamplerInfo);
    KI_ENTRY(clGetSupportedImageFormats);
    KI_ENTRY(clLinkProgram);
    KI_ENTRY(clReleaseCommandQueue);
    KI_ENTRY(clReleaseContext);
    KI_ENTRY(clReleaseDevice);
    KI_ENTRY(clReleaseEvent);
    KI_ENTRY(clReleaseKernel);
    KI_ENTRY(clReleaseMemObject);
    KI_ENTRY(clReleaseProgram);
    KI_ENTRY(clReleaseSampler);
    KI_ENTRY(clRetainCommandQueue);
    KI_ENTRY(clRetainContext);
    KI_ENTRY(clRetainDevice);
    KI_ENTRY(clRetainEvent);
    KI_ENTRY(clRetainKernel);
    KI_ENTRY(clRetainMemObject);
    KI_ENTRY(clRetainProgram);
    KI_ENTRY(clRetainSampler);
    KI_ENTRY(clSVMAlloc);
    KI_ENTRY(clSVMFree);
    KI_ENTRY(clSetCommandQueueProperty);
    KI_ENTRY(clSetContextDestructorCallback);
    KI_ENTRY(clSetDefaultDeviceCommandQueue);
    KI_ENTRY(clSetEventCallback);
    KI_ENTRY(clSetKernelArg);
    KI_ENTRY(clSetKernelArgSVMPointer);
    KI_ENTRY(clSetKernelExecInfo);
    KI_ENTRY(clSetMemObjectDestructorCallback);
    KI_ENTRY(clSetProgramReleaseCallback);
    KI_ENTRY(clSetProgramSpecializationConstant);
    KI_ENTRY(clSetUserEventStatus);
    KI_ENTRY(clUnloadCompiler);
    KI_ENTRY(clUnloadPlatformCompiler);
    KI_ENTRY(clWaitForEvents);
#undef KI_ENTRY
    table.clGetKernelSubGroupInfoKHR = clGetKernelSubGroupInfo;
    refuse(table.clCreateFromGLBuffer);
    refuse(table.clCreateFromGLTexture);
    refuse(table.clCreateFromGLTexture2D);
    refuse(table.clCreateFromGLTexture3D);
    refuse(table.clCreateFromGLRenderbuffer);
    refuse(table.clGetGLObjectInfo);
    refuse(table.clGetGLTextureInfo);
    refuse(table.clEnqueueAcquireGLObjects);
    refuse(table.clEnqueueReleaseGLObjects);
    refuse(table.clGetGLContextInfoKHR);
    refuse(table.clCreateEventFromGLsyncKHR);
    refuse(table.clCreateFromEGLImageKHR);
    refuse(table.clEnqueueAcquireEGLObjectsKHR);
    refuse(table.clEnqueueReleaseEGLObjectsKHR);
    refuse(table.clCreateEventFromEGLSyncKHR);
    refuse(table.clCreateSubDevicesEXT);
    refuse(table.clRetainDeviceEXT);
    refuse(table.clReleaseDeviceEXT);
    return table;
}

} // namespace

const void* dispatch_table() {
    static const cl_icd_dispatch table = make_table();
    return &table;
}

} // namespace ki::opencl
