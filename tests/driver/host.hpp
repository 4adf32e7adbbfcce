// A small host for the driver's tests. It releases what it made.
#pragma once

#include "support.hpp"

#include <CL/cl.h>

#include <cstring>

namespace ki::test {

using Ints = std::vector<int>;

template <class T, class Query, class... Subject> T ask(Query query, Subject... subject) {
    std::array<std::byte, 32> bytes{};
    REQUIRE(query(subject..., bytes.size(), bytes.data(), nullptr) == CL_SUCCESS);
    return std::bit_cast<std::array<T, 32 / sizeof(std::array<T, 1>)>>(bytes)[0];
}

template <class Query, class... Subject> std::string ask_text(Query query, Subject... subject) {
    std::size_t size = 0;
    REQUIRE(query(subject..., 0, nullptr, &size) == CL_SUCCESS);
    std::string text(size, '\0');
    REQUIRE(query(subject..., size, text.data(), nullptr) == CL_SUCCESS);
    text.pop_back();
    return text;
}

class Host {
public:
    explicit Host(cl_command_queue_properties flags = 0) {
        REQUIRE(clGetDeviceIDs(nullptr, CL_DEVICE_TYPE_DEFAULT, 1, &device, nullptr) == CL_SUCCESS);
        context = keep(clCreateContext(nullptr, 1, &device, nullptr, nullptr, &error), clReleaseContext);
        queue = keep(clCreateCommandQueue(context, device, flags, &error), clReleaseCommandQueue);
    }
    Host(const Host&) = delete;
    Host& operator=(const Host&) = delete;
    ~Host() {
        for (const auto& release : m_releases) release();
    }

    template <class Handle> Handle keep(Handle handle, cl_int (*release)(Handle)) {
        REQUIRE(handle != nullptr);
        m_releases.emplace_back([=] { release(handle); });
        return handle;
    }

    cl_program program(const char* source) {
        return keep(clCreateProgramWithSource(context, 1, &source, nullptr, &error), clReleaseProgram);
    }
    std::string log(cl_program built) const {
        return ask_text(clGetProgramBuildInfo, built, device, CL_PROGRAM_BUILD_LOG);
    }
    cl_kernel kernel_of(cl_program built) { return keep(clCreateKernel(built, "k", &error), clReleaseKernel); }

    cl_kernel kernel(const char* source, const std::string& options = "") {
        cl_program made = program(source);
        clBuildProgram(made, 0, nullptr, options.c_str(), nullptr, nullptr);
        REQUIRE(log(made).empty());
        return kernel_of(made);
    }

    cl_mem buffer(Ints values, cl_mem_flags flags = 0) {
        return keep(
            clCreateBuffer(context, flags | CL_MEM_COPY_HOST_PTR, values.size() * sizeof(int), values.data(), &error),
            clReleaseMemObject);
    }
    cl_mem unwritten(std::size_t ints) {
        return keep(clCreateBuffer(context, 0, ints * sizeof(int), nullptr, &error), clReleaseMemObject);
    }
    cl_mem part(cl_mem whole, std::size_t first, std::size_t ints) {
        const cl_buffer_region region{first * sizeof(int), ints * sizeof(int)};
        return keep(clCreateSubBuffer(whole, 0, CL_BUFFER_CREATE_TYPE_REGION, &region, &error), clReleaseMemObject);
    }
    cl_event user_event() { return keep(clCreateUserEvent(context, &error), clReleaseEvent); }

    Ints read(cl_mem memory) const {
        Ints values(ask<std::size_t>(clGetMemObjectInfo, memory, CL_MEM_SIZE) / sizeof(int));
        REQUIRE(clEnqueueReadBuffer(queue, memory, CL_TRUE, 0, values.size() * sizeof(int), values.data(), 0, nullptr,
                                    nullptr) == CL_SUCCESS);
        return values;
    }

    template <class... Arguments> static void pass(cl_kernel code, Arguments... arguments) {
        cl_uint index = 0;
        for (const cl_int status : Ints{clSetKernelArg(code, index++, sizeof(std::array<Arguments, 1>),
                                                       static_cast<const void*>(&arguments))...})
            REQUIRE(status == CL_SUCCESS);
    }

    cl_int launch(cl_kernel code, std::size_t items, std::size_t group = 0, std::size_t offset = 0) const {
        return clEnqueueNDRangeKernel(queue, code, 1, &offset, &items, group == 0 ? nullptr : &group, 0, nullptr,
                                      nullptr);
    }

    cl_device_id device = nullptr;
    cl_context context = nullptr;
    cl_command_queue queue = nullptr;
    cl_int error = CL_SUCCESS;

private:
    std::vector<std::function<void()>> m_releases;
};

} // namespace ki::test
