#include "device.hpp"

#include <CL/cl.h>
#include <fmt/format.h>

namespace ki::bench {
namespace {

void check(cl_int status, const char* call) {
    if (status != CL_SUCCESS) throw std::runtime_error(fmt::format("{} failed with {}", call, status));
}

/// Releases nothing: a process measures one workload and ends.
class OpenClDevice final : public Device {
public:
    explicit OpenClDevice(const Workload& workload) : m_workload(workload) {
        cl_platform_id platform = nullptr;
        check(clGetPlatformIDs(1, &platform, nullptr), "clGetPlatformIDs");
        check(clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &m_device, nullptr), "clGetDeviceIDs");
        cl_int status = CL_SUCCESS;
        m_context = clCreateContext(nullptr, 1, &m_device, nullptr, nullptr, &status);
        check(status, "clCreateContext");
        m_queue = clCreateCommandQueue(m_context, m_device, 0, &status);
        check(status, "clCreateCommandQueue");
        build();
        for (std::size_t i = 0; i < workload.arguments.views.size(); ++i) pass(static_cast<cl_uint>(i));
    }

    std::string version() const override {
        std::array<char, 256> text{};
        clGetDeviceInfo(m_device, CL_DRIVER_VERSION, text.size() - 1, text.data(), nullptr);
        return text.data();
    }

    void launch() override {
        const ir::Range& range = m_workload.range;
        check(clEnqueueNDRangeKernel(m_queue, m_kernel, range.dimensions, nullptr, range.global_size.data(),
                                     m_workload.options.sizes.group_size.empty() ? nullptr : range.group_size.data(), 0,
                                     nullptr, nullptr),
              "clEnqueueNDRangeKernel");
        check(clFinish(m_queue), "clFinish");
    }

    std::string read(std::size_t argument) override {
        std::string bytes(m_workload.arguments.views[argument].size, '\0');
        check(clEnqueueReadBuffer(m_queue, m_buffers[argument], CL_TRUE, 0, bytes.size(), bytes.data(), 0, nullptr,
                                  nullptr),
              "clEnqueueReadBuffer");
        return bytes;
    }

    void write(std::size_t argument, const std::string& bytes) override {
        check(clEnqueueWriteBuffer(m_queue, m_buffers[argument], CL_TRUE, 0, bytes.size(), bytes.data(), 0, nullptr,
                                   nullptr),
              "clEnqueueWriteBuffer");
    }

private:
    void build() {
        const ir::CompileRequest& request = m_workload.options.request;
        std::string options = request.standard.empty() ? "" : "-cl-std=" + request.standard;
        for (const std::string& define : request.defines) options += " -D " + define;
        for (const std::string& path : request.include_paths) options += " -I " + path;
        const char* source = request.source.c_str();
        cl_int status = CL_SUCCESS;
        cl_program program = clCreateProgramWithSource(m_context, 1, &source, nullptr, &status);
        check(status, "clCreateProgramWithSource");
        check(clBuildProgram(program, 1, &m_device, options.c_str(), nullptr, nullptr), "clBuildProgram");
        m_kernel = clCreateKernel(program, m_workload.kernel.name.c_str(), &status);
        check(status, "clCreateKernel");
    }

    void pass(cl_uint index) {
        const runtime::Argument& argument = m_workload.arguments.views[index];
        const ir::Space space = m_workload.kernel.parameters[index].space;
        cl_mem& buffer = m_buffers.emplace_back();
        if (space == ir::Space::Private || space == ir::Space::Local) {
            check(clSetKernelArg(m_kernel, index, argument.size, argument.data), "clSetKernelArg");
            return;
        }
        cl_int status = CL_SUCCESS;
        buffer = clCreateBuffer(m_context, CL_MEM_COPY_HOST_PTR, argument.size, argument.data, &status);
        check(status, "clCreateBuffer");
        check(clSetKernelArg(m_kernel, index, sizeof(cl_mem), static_cast<const void*>(&buffer)), "clSetKernelArg");
    }

    const Workload& m_workload;
    cl_device_id m_device = nullptr;
    cl_context m_context = nullptr;
    cl_command_queue m_queue = nullptr;
    cl_kernel m_kernel = nullptr;
    std::vector<cl_mem> m_buffers;
};

} // namespace

std::unique_ptr<Device> make_opencl_device(const Workload& workload) {
    return std::make_unique<OpenClDevice>(workload);
}

} // namespace ki::bench
