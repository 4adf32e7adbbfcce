#include "hosts/opencl/api/info.hpp"

#include "hosts/opencl/api/functions.hpp"
#include "hosts/opencl/api/shared.hpp"

using namespace ki::opencl;

namespace ki::opencl {

cl_name_version named(std::string_view name, cl_version version) {
    cl_name_version entry{version, {}};
    name.copy(entry.name, sizeof entry.name - 1);
    return entry;
}

std::string names_in(const std::vector<cl_name_version>& list) {
    std::string text;
    for (const cl_name_version& entry : list) text += (text.empty() ? "" : " ") + std::string(entry.name);
    return text;
}

} // namespace ki::opencl

namespace {

void describe_platform(cl_platform_info name, const Info& info) {

    switch (name) {
    case CL_PLATFORM_PROFILE: return info.text("FULL_PROFILE");
    case CL_PLATFORM_VERSION: return info.text("OpenCL 3.0 ki-emu " KI_EMU_VERSION);
    case CL_PLATFORM_NUMERIC_VERSION: return info.put<cl_version>(opencl_version);
    case CL_PLATFORM_NAME:
    case CL_PLATFORM_VENDOR: return info.text("ki-emu");
    case CL_PLATFORM_EXTENSIONS: return info.text(names_in(extensions()));
    case CL_PLATFORM_EXTENSIONS_WITH_VERSION: return info.list(extensions());
    case CL_PLATFORM_HOST_TIMER_RESOLUTION: return info.put<cl_ulong>(1);
    case CL_PLATFORM_ICD_SUFFIX_KHR: return info.text("KI");
    default: Info::unknown(name);
    }
}

} // namespace

KI_API cl_int clGetPlatformIDs(cl_uint capacity, cl_platform_id* platforms, cl_uint* count) {
    return guard([&] {
        // With a mistake in its options, the driver offers no platform.
        check_options();
        require(platforms != nullptr || count != nullptr, CL_INVALID_VALUE, "nothing is asked for");
        hand_out({the_platform()}, capacity, platforms, count);
    });
}

KI_API cl_int clIcdGetPlatformIDsKHR(cl_uint capacity, cl_platform_id* platforms, cl_uint* count) {
    return clGetPlatformIDs(capacity, platforms, count);
}

KI_API cl_int clGetPlatformInfo(cl_platform_id platform, cl_platform_info name, size_t capacity, void* value,
                                size_t* size) {
    return guard([&] {
        if (platform != nullptr) check_platform(platform);
        describe_platform(name, {capacity, value, size});
    });
}

KI_API void* clGetExtensionFunctionAddress(const char* name) {
#define KI_FUNCTION(function) {#function, reinterpret_cast<void*>(function)}
    Functions functions{
        {"clGetKernelSubGroupInfoKHR", reinterpret_cast<void*>(clGetKernelSubGroupInfo)},
        {"clCreateProgramWithILKHR", reinterpret_cast<void*>(clCreateProgramWithIL)},
        KI_FUNCTION(clIcdGetPlatformIDsKHR),
        KI_FUNCTION(clSetKernelArgDevicePointerEXT),
        KI_FUNCTION(clHostMemAllocINTEL),
        KI_FUNCTION(clDeviceMemAllocINTEL),
        KI_FUNCTION(clSharedMemAllocINTEL),
        KI_FUNCTION(clMemFreeINTEL),
        KI_FUNCTION(clMemBlockingFreeINTEL),
        KI_FUNCTION(clGetMemAllocInfoINTEL),
        KI_FUNCTION(clSetKernelArgMemPointerINTEL),
        KI_FUNCTION(clEnqueueMemFillINTEL),
        KI_FUNCTION(clEnqueueMemsetINTEL),
        KI_FUNCTION(clEnqueueMemcpyINTEL),
        KI_FUNCTION(clEnqueueMigrateMemINTEL),
        KI_FUNCTION(clEnqueueMemAdviseINTEL),
    };
#undef KI_FUNCTION
    for (const auto more : {tensor_functions, built_in_functions, command_buffer_functions}) functions.merge(more());
    const auto found = functions.find(name == nullptr ? "" : name);
    return found == functions.end() ? nullptr : found->second;
}

KI_API void* clGetExtensionFunctionAddressForPlatform(cl_platform_id platform, const char* name) {
    return platform == the_platform() ? clGetExtensionFunctionAddress(name) : nullptr;
}

KI_API cl_int clUnloadCompiler() { return CL_SUCCESS; }

KI_API cl_int clUnloadPlatformCompiler(cl_platform_id platform) {
    return guard([&] { check_platform(platform); });
}
