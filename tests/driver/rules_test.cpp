// Corners of the host API that its specification settles.
#include "host.hpp"

#include <CL/cl_ext.h>

#include <atomic>
#include <thread>

using namespace ki::test;

TEST_CASE("pitches and image arguments that do not fit are refused with the specification's codes") {
    Host host;
    cl_mem buffer = host.buffer(Ints(256));
    const std::array<size_t, 3> zero{};
    const std::array<size_t, 3> far{512, 0, 0};
    const std::array<size_t, 3> region{4, 2, 1};
    CHECK(clEnqueueCopyBufferRect(host.queue, buffer, buffer, zero.data(), far.data(), region.data(), 8, 64, 16, 64, 0,
                                  nullptr, nullptr) == CL_INVALID_VALUE);

    const cl_image_format format{CL_R, CL_SIGNED_INT32};
    const auto image = [&](cl_mem_object_type type) {
        const cl_image_desc shape{.image_type = type, .image_width = 4, .image_height = 2};
        return host.keep(clCreateImage(host.context, 0, &format, &shape, nullptr, nullptr), clReleaseMemObject);
    };
    const Ints texels(64);
    CHECK(clEnqueueWriteImage(host.queue, image(CL_MEM_OBJECT_IMAGE2D), CL_TRUE, zero.data(), region.data(), 0, 64,
                              texels.data(), 0, nullptr, nullptr) == CL_INVALID_VALUE);
    cl_kernel kernel = host.kernel("kernel void k(read_only image2d_t picture) {}");
    cl_mem line = image(CL_MEM_OBJECT_IMAGE1D);
    CHECK(clSetKernelArg(kernel, 0, sizeof(cl_mem), static_cast<void*>(&line)) == CL_INVALID_MEM_OBJECT);
    CHECK(clSetKernelArg(kernel, 0, sizeof(cl_mem), nullptr) == CL_INVALID_MEM_OBJECT);
}

TEST_CASE("the platform and the kernels agree with the device") {
    Host host;
    CHECK(ask_text(clGetPlatformInfo, nullptr, CL_PLATFORM_EXTENSIONS) ==
          ask_text(clGetDeviceInfo, host.device, CL_DEVICE_EXTENSIONS));
    cl_kernel kernel = host.kernel("__attribute__((intel_reqd_sub_group_size(2))) kernel void k() {}");
    CHECK(ask<size_t>(clGetKernelSubGroupInfo, kernel, host.device, CL_KERNEL_MAX_NUM_SUB_GROUPS, 0, nullptr) <=
          ask<cl_uint>(clGetDeviceInfo, host.device, CL_DEVICE_MAX_NUM_SUB_GROUPS));
}

TEST_CASE("a header's name may lead up") {
    Host host;
    const std::array headers{host.program("#include \"../../g.h\"\n#define H G"), host.program("#define G 1")};
    std::array<const char*, 2> names{"../h.h", "../../g.h"};
    cl_program program = host.program("#include \"../h.h\"\nkernel void k(global int *a) { a[0] = H; }");
    const cl_int status = clCompileProgram(program, 0, nullptr, "", 2, headers.data(), names.data(), nullptr, nullptr);
    INFO(host.log(program));
    CHECK(status == CL_SUCCESS);
}

TEST_CASE("a blocking free waits for the commands that are held back") {
    Host host;
    const auto allocate =
        reinterpret_cast<clDeviceMemAllocINTEL_fn>(clGetExtensionFunctionAddress("clDeviceMemAllocINTEL"));
    const auto release =
        reinterpret_cast<clMemBlockingFreeINTEL_fn>(clGetExtensionFunctionAddress("clMemBlockingFreeINTEL"));
    void* const memory = allocate(host.context, host.device, nullptr, 4, 0, nullptr);
    cl_event gate = host.user_event();
    const int zero = 0;
    REQUIRE(clEnqueueSVMMemFill(host.queue, memory, &zero, 4, 4, 1, &gate, nullptr) == CL_SUCCESS);
    std::atomic<bool> is_open = false;
    const std::jthread opener([&] {
        std::this_thread::sleep_for(std::chrono::milliseconds(20));
        is_open = true;
        clSetUserEventStatus(gate, CL_COMPLETE);
    });
    CHECK(release(host.context, memory) == CL_SUCCESS);
    CHECK(is_open);
}
