// Program-scope variables, pipes, queues on the device, atomics shared with the host, and device profiles.
#include "programs.hpp"

#include <atomic>
#include <numeric>

using namespace ki::test;

namespace {

cl_program built(Host& host, const char* source) {
    cl_program program = host.program(source);
    const cl_int status = clBuildProgram(program, 0, nullptr, "-cl-std=CL2.0", nullptr, nullptr);
    INFO(host.log(program));
    REQUIRE(status == CL_SUCCESS);
    return program;
}

cl_kernel named(Host& host, cl_program program, const char* name) {
    return host.keep(clCreateKernel(program, name, nullptr), clReleaseKernel);
}

} // namespace

TEST_CASE("the kernels of a program share its variables") {
    Host host;
    const char* source = "global int table[3] = {1, 2, 3}; global int *cursor = table + 1;\n"
                         "kernel void advance(int by) { *cursor++ += by; }\n"
                         "kernel void k(global int *out) { static global int calls; out[0] = ++calls; out[1] = "
                         "table[1]; out[2] = *cursor; }";
    cl_program program = built(host, source);
    cl_kernel advance = named(host, program, "advance");
    cl_kernel show = host.kernel_of(program);
    cl_mem out = host.unwritten(3);
    Host::pass(advance, 10);
    Host::pass(show, out);
    for (cl_kernel kernel : {show, advance, show}) REQUIRE(host.launch(kernel, 1) == CL_SUCCESS);
    CHECK(host.read(out) == Ints{2, 12, 3});
    CHECK(ask<cl_uint>(clGetKernelInfo, show, CL_KERNEL_NUM_ARGS) == 1);

    cl_kernel fresh = host.kernel_of(built(host, source));
    Host::pass(fresh, out);
    host.launch(fresh, 1);
    CHECK(host.read(out) == Ints{1, 2, 2});
}

TEST_CASE("a pipe carries as many packets as it has room for") {
    Host host;
    cl_program program = built(host, "kernel void put(write_only pipe int p, global int *refused) {\n"
                                     "    int value = 5; if (write_pipe(p, &value) != 0) atomic_inc(refused); }\n"
                                     "kernel void k(read_only pipe int p, global int *sum) {\n"
                                     "    int value; if (read_pipe(p, &value) == 0) atomic_add(sum, value); }");
    cl_mem pipe = host.keep(clCreatePipe(host.context, 0, sizeof(int), 100, nullptr, nullptr), clReleaseMemObject);
    CHECK(ask<cl_uint>(clGetPipeInfo, pipe, CL_PIPE_MAX_PACKETS) == 100);
    for (const auto& [name, expected] : {std::pair("put", 28), {"k", 500}, {"k", 0}, {"put", 28}}) {
        cl_kernel kernel = named(host, program, name);
        cl_mem count = host.buffer({0});
        Host::pass(kernel, pipe, count);
        host.launch(kernel, 128, 32);
        CHECK(host.read(count) == Ints{expected});
        CHECK(clSetKernelArg(kernel, 0, sizeof(cl_mem), static_cast<void*>(&count)) == CL_INVALID_MEM_OBJECT);
    }
}

TEST_CASE("kernels enqueue blocks, which wait for events and for their own children") {
    Host host;
    const std::array<cl_queue_properties, 3> on_device{
        CL_QUEUE_PROPERTIES, CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE | CL_QUEUE_ON_DEVICE | CL_QUEUE_ON_DEVICE_DEFAULT,
        0};
    cl_command_queue queue =
        host.keep(clCreateCommandQueueWithProperties(host.context, host.device, on_device.data(), nullptr),
                  clReleaseCommandQueue);
    CHECK(clEnqueueBarrierWithWaitList(queue, 0, nullptr, nullptr) == CL_INVALID_COMMAND_QUEUE);
    cl_kernel kernel = host.kernel_of(built(host, R"(
        void count_down(global int *a, int left) {
            a[get_global_id(0)] += left;
            if (left > 1 && get_global_id(0) == 0)
                enqueue_kernel(get_default_queue(), CLK_ENQUEUE_FLAGS_WAIT_KERNEL, ndrange_1D(2), ^{ count_down(a, left - 1); });
        }
        kernel void k(global int *a) {
            clk_event_t counted;
            global int *rest = a + 1;
            enqueue_kernel(get_default_queue(), CLK_ENQUEUE_FLAGS_NO_WAIT, ndrange_1D(2), 0, NULL, &counted, ^{ count_down(rest, 4); });
            enqueue_kernel(get_default_queue(), CLK_ENQUEUE_FLAGS_NO_WAIT, ndrange_1D(1), 1, &counted, NULL,
                           ^(local void *spare) { *(local int *)spare = a[1] + a[2]; a[0] = *(local int *)spare; }, 4u);
            release_event(counted);
        })"));
    cl_mem values = host.buffer({0, 0, 1});
    Host::pass(kernel, values);
    REQUIRE(host.launch(kernel, 1) == CL_SUCCESS);
    CHECK(host.read(values) == Ints{21, 10, 11});
}

TEST_CASE("the host and a running kernel talk through atomics") {
    Host host;
    auto* const cells =
        static_cast<int*>(clSVMAlloc(host.context, CL_MEM_SVM_FINE_GRAIN_BUFFER | CL_MEM_SVM_ATOMICS, 8, 0));
    REQUIRE(cells != nullptr);
    cl_kernel kernel = host.kernel_of(built(
        host, "#define ALL memory_order_seq_cst, memory_scope_all_svm_devices\n"
              "kernel void k(global atomic_int *cells) { atomic_store_explicit(cells, 1, ALL);\n"
              "    while (atomic_load_explicit(cells + 1, ALL) == 0) {} atomic_store_explicit(cells, 2, ALL); }"));
    clSetKernelArgSVMPointer(kernel, 0, cells);
    REQUIRE(host.launch(kernel, 1) == CL_SUCCESS);
    while (std::atomic_ref(cells[0]).load() == 0) {}
    std::atomic_ref(cells[1]).store(1);
    clFinish(host.queue);
    CHECK(cells[0] == 2);
    clSVMFree(host.context, cells);
}

TEST_CASE("program: one kernel cannot run", "[.]") {
    Host host;
    cl_program program = built(
        host, "kernel void odd(global int *a) { __asm__(\"nop\"); }\n kernel void k(global int *a) { a[0] = 7; }");
    CHECK(has(host.log(program), "warning: ki-emu cannot run kernel odd"));
    cl_mem cell = host.buffer({0});
    for (const auto& [name, status] : {std::pair("k", CL_SUCCESS), {"odd", CL_INVALID_OPERATION}}) {
        cl_kernel kernel = named(host, program, name);
        Host::pass(kernel, cell);
        CHECK(host.launch(kernel, 1) == status);
    }
    CHECK(host.read(cell) == Ints{7});
}

TEST_CASE("a kernel that cannot run fails only its own launch, and the verdict says so") {
    const Json result = verdict_on("one kernel cannot run");
    CHECK(result["status"] == "error");
    CHECK(has(result["error"], "cannot run kernel odd"));
}

TEST_CASE("program: small device", "[.]") {
    Host host;
    CHECK(ask<cl_ulong>(clGetDeviceInfo, host.device, CL_DEVICE_LOCAL_MEM_SIZE) == 32768);
    cl_kernel kernel = host.kernel(
        "kernel void k(global int *a) { if (get_global_id(0) == 0) a[0] = get_sub_group_size(); }", "-cl-std=CL3.0");
    cl_mem size = host.unwritten(1);
    Host::pass(kernel, size);
    CHECK(host.launch(kernel, 512, 512) != CL_SUCCESS);
    CHECK(host.launch(kernel, 512, 256) == CL_SUCCESS);
    CHECK(host.read(size) == Ints{16});
}

TEST_CASE("a device profile sets the limits and the sub-group size") {
    CHECK(verdict_on("small device", {"--device", "mali"})["status"] == "clean");
    const Folder folder;
    const std::string file =
        folder.write("k.cl", "kernel void k() { local int tile[13000]; tile[get_local_id(0)] = 0; }");
    CHECK(ki_emu({"run", file, "--device", "amd"}).exit_status == 0);
    CHECK(has(ki_emu({"run", file, "--device", "nvidia"}).errors,
              "needs 52000 bytes of local memory, and --device nvidia allows 49152"));
}
