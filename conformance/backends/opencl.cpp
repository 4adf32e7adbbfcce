// Any OpenCL driver, through the ICD loader.
#include "backends/backends.hpp"
#include "backends/opencl_tensors.hpp"
#include "preludes.hpp"
#include "spirv/producer.hpp"
#include "support/error.hpp"

#include <CL/cl.h>
#include <boost/algorithm/string/predicate.hpp>
#include <fmt/format.h>

#include <algorithm>
#include <map>

namespace ki::conformance {
namespace {

template <class Handle> using Owned = std::unique_ptr<std::remove_pointer_t<Handle>, cl_int (*)(Handle)>;

cl_device_id find_device(const std::string& wanted) {
    std::array<cl_platform_id, 32> platforms{};
    clGetPlatformIDs(platforms.size(), platforms.data(), nullptr);
    std::string others;
    for (cl_platform_id platform : platforms) {
        std::array<cl_device_id, 64> devices{};
        if (platform != nullptr) clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, devices.size(), devices.data(), nullptr);
        for (cl_device_id device : devices) {
            if (device == nullptr) continue;
            const std::string name = fmt::format("{} ({}): {}", text_of(clGetPlatformInfo, platform, CL_PLATFORM_NAME),
                                                 text_of(clGetPlatformInfo, platform, CL_PLATFORM_VERSION),
                                                 text_of(clGetDeviceInfo, device, CL_DEVICE_NAME));
            if (wanted.empty() || boost::icontains(name, wanted)) return device;
            others += "\n  " + name;
        }
    }
    throw Refusal(others.empty() ? "no OpenCL device is found"
                                 : "no OpenCL device has '" + wanted + "' in its name, only" + others);
}

class OpenCl final : public Backend {
public:
    OpenCl(const std::string& wanted, bool sends_spirv)
        : m_device(find_device(wanted)), m_spirv_version(sends_spirv ? spirv_version() : "") {
        cl_int status = CL_SUCCESS;
        m_context.reset(clCreateContext(nullptr, 1, &m_device, nullptr, nullptr, &status));
        check(status, "clCreateContext");
        m_queue.reset(clCreateCommandQueue(m_context.get(), m_device, 0, &status));
        check(status, "clCreateCommandQueue");
    }

    Device device() override {
        const auto dims = info<std::array<std::size_t, 16>>(CL_DEVICE_MAX_WORK_ITEM_SIZES);
        return {fmt::format("{}, driver {}{}", text(CL_DEVICE_NAME), text(CL_DRIVER_VERSION),
                            m_spirv_version.empty() ? "" : ", SPIR-V " + m_spirv_version),
                opencl_prelude,
                features(),
                {dims[0], dims[1], dims[2]},
                info<cl_ulong>(CL_DEVICE_LOCAL_MEM_SIZE),
                "",
                major_version() >= '3' ? &opencl_3_dialect : &opencl_1_dialect};
    }

    std::uint64_t compile(const std::string& source) override {
        m_kernel.reset();
        const std::string standard = major_version() >= '2' ? fmt::format("CL{}.0", major_version()) : "CL1.2";
        const Owned<cl_program> program(make_program(source, standard), clReleaseProgram);
        const std::string options = major_version() >= '2' && m_spirv_version.empty() ? "-cl-std=" + standard : "";
        cl_int status = CL_SUCCESS;
        if (clBuildProgram(program.get(), 1, &m_device, options.c_str(), nullptr, nullptr) != CL_SUCCESS)
            throw Refusal(text_of(clGetProgramBuildInfo, program.get(), m_device, CL_PROGRAM_BUILD_LOG));
        m_kernel.reset(clCreateKernel(program.get(), "k", &status));
        check(status, "clCreateKernel");
        std::size_t size = 0;
        check(
            clGetKernelWorkGroupInfo(m_kernel.get(), m_device, CL_KERNEL_WORK_GROUP_SIZE, sizeof size, &size, nullptr),
            "clGetKernelWorkGroupInfo");
        return size;
    }

    void write(std::uint64_t buffer, const std::string& bytes) override {
        cl_int status = CL_SUCCESS;
        Owned<cl_mem> memory(clCreateBuffer(m_context.get(), CL_MEM_COPY_HOST_PTR, bytes.size(),
                                            const_cast<char*>(bytes.data()), &status),
                             clReleaseMemObject);
        check(status, "clCreateBuffer");
        m_buffers.insert_or_assign(buffer, std::pair(std::move(memory), bytes.size()));
    }

    std::string read(std::uint64_t buffer) override {
        const auto& [memory, size] = m_buffers.at(buffer);
        std::string bytes(size, '\0');
        check(clEnqueueReadBuffer(m_queue.get(), memory.get(), CL_TRUE, 0, size, bytes.data(), 0, nullptr, nullptr),
              "clEnqueueReadBuffer");
        return bytes;
    }

    std::string launch(const Launch& launch) override {
        for (cl_uint i = 0; i < launch.arguments.size(); ++i) pass(i, launch.arguments[i]);
        Sizes global_size = launch.groups();
        // Before OpenCL 2.1, an empty launch is an error.
        if (major_version() < '3' && std::ranges::count(global_size, 0) != 0) return "";
        for (std::size_t d = 0; d < global_size.size(); ++d) global_size[d] *= launch.group_size[d];
        check(clEnqueueNDRangeKernel(m_queue.get(), m_kernel.get(), static_cast<cl_uint>(global_size.size()), nullptr,
                                     global_size.data(), launch.group_size.data(), 0, nullptr, nullptr),
              "clEnqueueNDRangeKernel");
        check(clFinish(m_queue.get()), "clFinish");
        return "";
    }

    JobResult run_tensors(const TensorJob& job) override {
        return run_on_driver({m_device, m_context.get(), m_queue.get(), m_kernel.get()}, job);
    }

private:
    std::string text(cl_device_info name) const { return text_of(clGetDeviceInfo, m_device, name); }

    /// The newest that both the device and the producer have.
    std::string spirv_version() const {
        for (const char* version : {"1.4", "1.3", "1.2", "1.1", "1.0"})
            if (boost::contains(text(CL_DEVICE_IL_VERSION), std::string("SPIR-V_") + version)) return version;
        throw Refusal(fmt::format("'{}' takes no SPIR-V", text(CL_DEVICE_NAME)));
    }

    cl_program make_program(const std::string& source, const std::string& standard) const {
        cl_int status = CL_SUCCESS;
        if (m_spirv_version.empty()) {
            const char* start = source.c_str();
            cl_program program = clCreateProgramWithSource(m_context.get(), 1, &start, nullptr, &status);
            check(status, "clCreateProgramWithSource");
            return program;
        }
        std::string module;
        try {
            module = conformance::produce_spirv({.path = "case.cl", .source = source, .standard = standard}, {"-O0"},
                                                m_spirv_version);
        } catch (const Unsupported& failure) {
            throw Refusal(failure.what());
        }
        cl_program program = clCreateProgramWithIL(m_context.get(), module.data(), module.size(), &status);
        check(status, "clCreateProgramWithIL");
        return program;
    }

    /// Zero if the driver does not know the query.
    template <class T> T info(cl_device_info name) const {
        T value{};
        clGetDeviceInfo(m_device, name, sizeof value, &value, nullptr);
        return value;
    }

    char major_version() const { return text(CL_DEVICE_VERSION).at(std::string_view("OpenCL ").size()); }

    std::set<std::string> features() const {
        const std::string extensions = " " + text(CL_DEVICE_EXTENSIONS) + " ";
        const auto has = [&](const char* name) {
            return extensions.find(fmt::format(" cl_khr_{} ", name)) != std::string::npos;
        };
        const bool has_sub_groups = has("subgroups") || info<cl_uint>(CL_DEVICE_MAX_NUM_SUB_GROUPS) > 0;
        const auto can_order = [&](cl_device_atomic_capabilities wanted) {
            using Bits = cl_device_atomic_capabilities;
            return major_version() == '2' || (info<Bits>(CL_DEVICE_ATOMIC_MEMORY_CAPABILITIES) &
                                              info<Bits>(CL_DEVICE_ATOMIC_FENCE_CAPABILITIES) & wanted) == wanted;
        };
        const std::map<std::string, bool> optional{
            {"ordered_atomics", can_order(CL_DEVICE_ATOMIC_ORDER_ACQ_REL)},
            {"device_scope", can_order(CL_DEVICE_ATOMIC_SCOPE_DEVICE)},
            {"seq_cst", can_order(CL_DEVICE_ATOMIC_ORDER_SEQ_CST)},
            {"f16", has("fp16")},
            {"f64", has("fp64")},
            {"atomics64", has("int64_base_atomics") && has("int64_extended_atomics")},
            {"masked_padding", false},
            {"sub_groups", has_sub_groups},
            {"independent_sub_groups", has_sub_groups},
            {"ballot", has("subgroup_ballot")},
            {"group_reduce",
             major_version() == '2' || info<cl_bool>(CL_DEVICE_WORK_GROUP_COLLECTIVE_FUNCTIONS_SUPPORT) != 0}};
        std::set<std::string> features = all_features();
        std::erase_if(features, [&](const std::string& feature) {
            return feature.starts_with("shuffle_") ? !has("subgroup_shuffle")
                                                   : optional.contains(feature) && !optional.at(feature);
        });
        features.merge(tensor_features_of(m_device));
        return features;
    }

    void pass(cl_uint index, const Argument& argument) {
        const auto set = [&](std::size_t size, const void* value) {
            check(clSetKernelArg(m_kernel.get(), index, size, value), "clSetKernelArg");
        };
        if (argument.kind == Argument::Kind::Local) set(argument.number, nullptr);
        if (argument.kind == Argument::Kind::Value) set(argument.bytes.size(), argument.bytes.data());
        if (argument.kind != Argument::Kind::Buffer) return;
        cl_mem memory = m_buffers.at(argument.number).first.get();
        set(sizeof(cl_mem), static_cast<const void*>(&memory));
    }

    cl_device_id m_device;
    std::string m_spirv_version; ///< Empty if it is sent source.
    Owned<cl_context> m_context{nullptr, clReleaseContext};
    Owned<cl_command_queue> m_queue{nullptr, clReleaseCommandQueue};
    Owned<cl_kernel> m_kernel{nullptr, clReleaseKernel};
    std::map<std::uint64_t, std::pair<Owned<cl_mem>, std::size_t>> m_buffers;
};

} // namespace

std::unique_ptr<Backend> make_opencl_backend(const std::string& wanted, bool sends_spirv) {
    return std::make_unique<OpenCl>(wanted, sends_spirv);
}

} // namespace ki::conformance
