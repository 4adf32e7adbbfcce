// Clients that make the calls of OpenCL.jl and of KernelAbstractions' own CPU back end, with their argument layouts.
#include "hosts/opencl/core/extensions.hpp"
#include "programs.hpp"
#include "spirv/producer.hpp"

#include <CL/cl_ext.h>
#include <dlfcn.h>

#include <numeric>

using namespace ki::test;

namespace {

struct Array {
    void* data;
    cl_long capacity;
    cl_long dimension;
    cl_long length;
};

Array array_of(void* data, cl_long length) { return {data, length * 4, length, length}; }

constexpr cl_long items = 13;
constexpr std::size_t group_size = 8;
constexpr std::size_t padded = 16;

/// Each item takes its left neighbour's value. A padded kernel's body is either guarded whole, or between its barriers.
/// Clang allows a pointer in a kernel's argument only in a base class.
const std::string& module() {
    static const std::string bytes = ki::conformance::produce_spirv({.path = "julia.cl",
                                                                     .source = R"(
        struct Inner { global int *data; long capacity, dimensions[1], length; };
        struct Array : Inner {};
        typedef struct { struct { long items, groups; } c; } Context;
        typedef struct { uint seed; } State;
        #define KERNEL(name, symbol, ...) __attribute__((intel_reqd_sub_group_size(32))) \
            kernel void name(__VA_ARGS__) __asm__(symbol); kernel void name(__VA_ARGS__)
        #define PARAMETERS State state, Context context, Array out, Array in
        #define SYNCHRONIZE barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE)
        KERNEL(whole, "_Z9gpu_whole16CompilerMetadata13CLDeviceArrayS0_", PARAMETERS) {
            local int tile[8];
            const long i = get_global_id(0), l = get_local_id(0);
            if (i < context.c.items) {
                tile[l] = in.data[i];
                SYNCHRONIZE;
                out.data[i] = tile[max(l - 1, 0L)];
            }
        }
        KERNEL(lanes, "_Z9gpu_lanes16CompilerMetadata13CLDeviceArrayS0_", PARAMETERS) {
            local int tile[8];
            const long i = get_global_id(0), l = get_local_id(0);
            const bool is_active = i < context.c.items;
            if (is_active) tile[l] = in.data[i];
            SYNCHRONIZE;
            if (is_active) out.data[i] = tile[max(l - 1, 0L)];
        }
        KERNEL(count, "_Z5count", PARAMETERS) {
            for (int i = 0; i < 2; i++)
                atomic_fetch_add_explicit((global atomic_int *)out.data + i, 1, memory_order_relaxed, memory_scope_work_group);
            atomic_fetch_max_explicit((global atomic_int *)in.data, 1, memory_order_relaxed, memory_scope_work_group);
        }
        KERNEL(stray, "_Z5stray", PARAMETERS) {
            out.data[-1] = get_local_id(0);
        })",
                                                                     .standard = "clc++2021"});
    return bytes;
}

constexpr const char* whole = "_Z9gpu_whole16CompilerMetadata13CLDeviceArrayS0_";
constexpr const char* lanes = "_Z9gpu_lanes16CompilerMetadata13CLDeviceArrayS0_";
const Ints shifted{0, 0, 1, 2, 3, 4, 5, 6, 8, 8, 9, 10, 11};

Ints counted() {
    Ints values(items);
    std::iota(values.begin(), values.end(), 0);
    return values;
}

template <class Set> void pass_arrays(Set set, cl_kernel kernel, Array out, Array in) {
    const cl_uint state = 0;
    const std::array<cl_long, 2> context{items, 2};
    REQUIRE(Ints{set(kernel, 0, sizeof state, &state), set(kernel, 1, sizeof context, &context),
                 set(kernel, 2, sizeof out, &out), set(kernel, 3, sizeof in, &in)} == Ints(4, CL_SUCCESS));
}

enum class Memory : std::uint8_t { Unified, Address, Virtual };

class OpenClJl : public Host {
public:
    explicit OpenClJl(Memory kind) : m_kind(kind) {
        const std::string extensions = ask_text(clGetDeviceInfo, device, CL_DEVICE_EXTENSIONS);
        for (const char* name : {"cl_khr_il_program", "cl_intel_unified_shared_memory", "cl_ext_buffer_device_address",
                                 "cl_intel_required_subgroup_size", "cl_ext_float_atomics"})
            REQUIRE(has(extensions, name));
        for (cl_device_info name = CL_DEVICE_HOST_MEM_CAPABILITIES_INTEL;
             name <= CL_DEVICE_SHARED_SYSTEM_MEM_CAPABILITIES_INTEL; ++name)
            REQUIRE((ask<cl_bitfield>(clGetDeviceInfo, device, name) != 0) ==
                    (name < CL_DEVICE_CROSS_DEVICE_SHARED_MEM_CAPABILITIES_INTEL));
        m_program = keep(clCreateProgramWithIL(context, module().data(), module().size(), &error), clReleaseProgram);
        REQUIRE(clBuildProgram(m_program, 0, nullptr, "", nullptr, nullptr) == CL_SUCCESS);
    }

    Array upload(Ints values) {
        const std::size_t size = values.size() * sizeof(int);
        void* data = nullptr;
        if (m_kind == Memory::Address) {
            const std::array<cl_mem_properties, 3> properties{ki::opencl::mem_device_private_address, CL_TRUE};
            cl_mem buffer = clCreateBufferWithProperties(context, properties.data(), CL_MEM_COPY_HOST_PTR, size,
                                                         values.data(), &error);
            m_buffers[data = ask<void*>(clGetMemObjectInfo, buffer, ki::opencl::mem_device_address)] = buffer;
        } else {
            data = m_kind == Memory::Virtual ? clSVMAlloc(context, CL_MEM_READ_WRITE, size, 0)
                                             : function<clDeviceMemAllocINTEL_fn>("clDeviceMemAllocINTEL")(
                                                   context, device, nullptr, size, 0, &error);
            copy(data, values.data(), size);
        }
        return array_of(data, static_cast<cl_long>(values.size()));
    }

    Ints download(Array array) {
        if (m_kind == Memory::Address) return read(m_buffers.at(array.data));
        Ints values(static_cast<std::size_t>(array.length));
        copy(values.data(), array.data, values.size() * sizeof(int));
        return values;
    }

    void free(Array array) {
        if (m_kind == Memory::Address) clReleaseMemObject(m_buffers.extract(array.data).mapped());
        else if (m_kind == Memory::Virtual) clSVMFree(context, array.data);
        else function<clMemFreeINTEL_fn>("clMemFreeINTEL")(context, array.data);
    }

    void run(const char* symbol, Array out, Array in, std::size_t announced = 2) {
        cl_kernel kernel = keep(clCreateKernel(m_program, symbol, &error), clReleaseKernel);
        REQUIRE(ask<cl_uint>(clGetKernelInfo, kernel, CL_KERNEL_NUM_ARGS) == 4);
        pass_arrays(clSetKernelArg, kernel, out, in);
        constexpr std::array<cl_kernel_exec_info, 3> lists{
            CL_KERNEL_EXEC_INFO_USM_PTRS_INTEL, ki::opencl::exec_info_device_pointers, CL_KERNEL_EXEC_INFO_SVM_PTRS};
        const std::array pointers{out.data, in.data};
        REQUIRE(clSetKernelExecInfo(kernel, lists.at(static_cast<std::size_t>(m_kind)), announced * sizeof(void*),
                                    static_cast<const void*>(pointers.data())) == CL_SUCCESS);
        REQUIRE(launch(kernel, padded, group_size) == CL_SUCCESS);
        REQUIRE(clFinish(queue) == CL_SUCCESS);
    }

private:
    template <class Function> Function function(const char* name) const {
        void* const found = clGetExtensionFunctionAddressForPlatform(
            ask<cl_platform_id>(clGetDeviceInfo, device, CL_DEVICE_PLATFORM), name);
        REQUIRE(found != nullptr);
        return reinterpret_cast<Function>(found);
    }

    void copy(void* target, const void* source, std::size_t size) const {
        const auto call =
            m_kind == Memory::Virtual ? clEnqueueSVMMemcpy : function<clEnqueueMemcpyINTEL_fn>("clEnqueueMemcpyINTEL");
        REQUIRE(call(queue, CL_TRUE, target, source, size, 0, nullptr, nullptr) == CL_SUCCESS);
    }

    Memory m_kind;
    cl_program m_program = nullptr;
    std::map<void*, cl_mem> m_buffers;
};

void with_each_memory(const std::function<void(OpenClJl&, Array, Array)>& use) {
    for (const Memory kind : {Memory::Unified, Memory::Address, Memory::Virtual}) {
        OpenClJl client(kind);
        const Array out = client.upload(Ints(items));
        const Array in = client.upload(counted());
        use(client, out, in);
        client.free(out);
        client.free(in);
    }
}

/// Makes all 23 calls, on the host's own arrays.
Ints run_as_kernel_abstractions(const char* symbol, bool is_array = true) {
    void* const library = dlopen(KI_POCL_LIBRARY, RTLD_NOW | RTLD_LOCAL);
    REQUIRE(library != nullptr);
#define POCL(name) reinterpret_cast<decltype(&(name))>(dlsym(library, "PO" #name))
    cl_platform_id platform = nullptr;
    cl_device_id device = nullptr;
    REQUIRE(POCL(clGetPlatformIDs)(1, &platform, nullptr) == CL_SUCCESS);
    REQUIRE(ask_text(POCL(clGetPlatformInfo), platform, CL_PLATFORM_VENDOR) == "The pocl project");
    REQUIRE(POCL(clGetDeviceIDs)(platform, CL_DEVICE_TYPE_DEFAULT, 1, &device, nullptr) == CL_SUCCESS);
    REQUIRE(has(ask_text(POCL(clGetDeviceInfo), device, CL_DEVICE_EXTENSIONS), "cl_khr_il_program"));
    cl_context context = POCL(clCreateContext)(nullptr, 1, &device, nullptr, nullptr, nullptr);
    cl_command_queue queue = POCL(clCreateCommandQueue)(context, device, 0, nullptr);
    cl_program program = POCL(clCreateProgramWithIL)(context, module().data(), module().size(), nullptr);
    REQUIRE(POCL(clBuildProgram)(program, 0, nullptr, "", nullptr, nullptr) == CL_SUCCESS);
    REQUIRE(ask<cl_device_id>(POCL(clGetProgramInfo), program, CL_PROGRAM_DEVICES) == device);
    REQUIRE(ask<cl_build_status>(POCL(clGetProgramBuildInfo), program, device, CL_PROGRAM_BUILD_STATUS) ==
            CL_BUILD_SUCCESS);
    cl_kernel kernel = POCL(clCreateKernel)(program, symbol, nullptr);
    REQUIRE(ask<std::size_t>(POCL(clGetKernelWorkGroupInfo), kernel, device, CL_KERNEL_WORK_GROUP_SIZE) >= group_size);

    Ints out(items + 1);
    Ints in = counted();
    CHECK(POCL(clSetKernelArgSVMPointer)(kernel, 0, in.data()) == CL_INVALID_ARG_VALUE);
    pass_arrays(POCL(clSetKernelArg), kernel, is_array ? array_of(&out[1], items) : Array{&out[1], -1},
                array_of(in.data(), items));
    cl_event event = nullptr;
    REQUIRE(POCL(clEnqueueNDRangeKernel)(queue, kernel, 1, nullptr, &padded, &group_size, 0, nullptr, &event) ==
            CL_SUCCESS);
    REQUIRE(POCL(clWaitForEvents)(1, &event) == CL_SUCCESS);
    REQUIRE(ask<cl_int>(POCL(clGetEventInfo), event, CL_EVENT_COMMAND_EXECUTION_STATUS) == CL_COMPLETE);
    REQUIRE(Ints{POCL(clFinish)(queue), POCL(clReleaseEvent)(event), POCL(clReleaseKernel)(kernel),
                 POCL(clReleaseProgram)(program), POCL(clReleaseCommandQueue)(queue),
                 POCL(clReleaseContext)(context)} == Ints(6, CL_SUCCESS));
#undef POCL
    CHECK((out[0] == 0 || !is_array));
    return {out.begin() + 1, out.end()};
}

} // namespace

TEST_CASE("program: active lanes", "[.]") {
    with_each_memory([](OpenClJl& client, Array out, Array in) {
        client.run(lanes, out, in);
        CHECK(client.download(out) == shifted);
    });
    CHECK(run_as_kernel_abstractions(lanes) == shifted);
}

TEST_CASE("program: whole body in OpenCL.jl", "[.]") {
    with_each_memory([](OpenClJl& client, Array out, Array in) { client.run(whole, out, in); });
}

TEST_CASE("program: whole body in KernelAbstractions", "[.]") { run_as_kernel_abstractions(whole); }

TEST_CASE("with both clients, a guard around the whole body is reported, and guards between the barriers are clean") {
    for (const char* engine : {"simd", "fiber"}) {
        CHECK(verdict_on("active lanes", {"--engine", engine}).at("status") == "clean");
        for (const std::string client : {"OpenCL.jl", "KernelAbstractions"})
            CHECK(listed(verdict_on("whole body in " + client, {"--engine", engine}), "message") ==
                  Words{"5 of 8 work-items in group (1,0,0) wait at a barrier that the other 3 never reach (barrier 1 "
                        "of 1 in kernel gpu_whole)"});
    }
}

TEST_CASE("a launch with pointers in its structs is captured and replays") {
    const Folder folder;
    const Words live = listed(verdict_on("whole body in OpenCL.jl", {"--capture", folder.path()}), "message");
    CHECK(listed(Json::parse(ki_emu({"run", folder.path("gpu_whole-1"), "--format", "json"}).output), "message") ==
          live);
}

TEST_CASE("program: bad pointers", "[.]") {
    const auto kind = static_cast<Memory>(setting("KI_TEST_MEMORY", 0));
    OpenClJl client(kind);
    const Array out = client.upload(Ints(items - 1));
    const Array in = client.upload(counted());
    client.run(lanes, out, in);
    client.free(in);
    client.run("_Z5stray", in, out);
    client.free(out);
}

TEST_CASE("program: foreign pointers", "[.]") {
    OpenClJl client(Memory::Unified);
    Ints own(items);
    const Array out = client.upload(Ints(items));
    const Array in = client.upload(counted());
    client.run(lanes, out, in, 1);
    client.run("_Z5stray", array_of(&own[1], items), in, 0);
    CHECK(own == Ints(items));
}

TEST_CASE("pointers in struct arguments are held to allocations that are alive and announced") {
    for (const char* kind : {"0", "1", "2"}) {
        setenv("KI_TEST_MEMORY", kind, 1);
        CHECK(listed(verdict_on("bad pointers"), "message") ==
              Words{"write of 4 bytes at index 12 of global buffer 'argument 2.0', which has 12 elements",
                    "write of 4 bytes at byte -4 of an allocation of 52 bytes that has been freed"});
    }
    const Words messages = listed(verdict_on("foreign pointers"), "message");
    REQUIRE(messages.size() == 2);
    CHECK(messages[0] == "read of 4 bytes at byte 0 of an allocation of 52 bytes that was not announced to the kernel");
    CHECK(has(messages[1], "which is in no buffer or variable"));
}

TEST_CASE("program: race in the host's memory", "[.]") { run_as_kernel_abstractions("_Z5stray", false); }
TEST_CASE("program: overrun of a Julia array", "[.]") { run_as_kernel_abstractions("_Z5stray"); }

TEST_CASE("a write outside an array of KernelAbstractions is reported and dropped") {
    CHECK(listed(verdict_on("overrun of a Julia array"), "message") ==
          Words{"write of 4 bytes at index -1 of global buffer 'argument 2.0', which has 13 elements"});
}

TEST_CASE("races are found in memory that was never announced") {
    const Words messages =
        listed(verdict_on("race in the host's memory", {"--suppress", "data-race:same-value"}), "message");
    REQUIRE(messages.size() == 1);
    CHECK(has(messages[0], "of the host's memory, which item"));
}

TEST_CASE("program: narrow atomics", "[.]") {
    with_each_memory([](OpenClJl& client, Array out, Array in) {
        client.run("_Z5count", out, in);
        CHECK(client.download(out)[1] == padded);
    });
}

TEST_CASE("atomics of too narrow a scope are one finding, which one option turns off") {
    CHECK(listed(verdict_on("narrow atomics"), "variant") == Words{"atomic-scope"});
    CHECK(verdict_on("narrow atomics", {"--suppress", "data-race:atomic-scope"}).at("status") == "clean");
}
