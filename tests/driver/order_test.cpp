// The order between commands, and between a command and the host.
#include "programs.hpp"

#include <CL/cl_ext.h>

#include <cstdlib>

using namespace ki::test;

namespace {

constexpr const char* doubler = "kernel void k(global int *a) { a[get_global_id(0)] *= 2; }";

cl_command_queue second_queue(Host& host) {
    return host.keep(clCreateCommandQueue(host.context, host.device, 0, nullptr), clReleaseCommandQueue);
}

cl_event launch_on(Host& host, cl_command_queue queue, cl_kernel kernel, std::size_t first, std::size_t items,
                   cl_event after = nullptr) {
    cl_event event = nullptr;
    clEnqueueNDRangeKernel(queue, kernel, 1, &first, &items, nullptr, after != nullptr ? 1 : 0,
                           after != nullptr ? &after : nullptr, &event);
    return host.keep(event, clReleaseEvent);
}

cl_int upload(cl_command_queue queue, cl_mem buffer, const Ints& values, cl_bool is_blocking = CL_FALSE) {
    return clEnqueueWriteBuffer(queue, buffer, is_blocking, 0, values.size() * sizeof(int), values.data(), 0, nullptr,
                                nullptr);
}

cl_int download(cl_command_queue queue, cl_mem buffer, Ints& values, cl_event* event = nullptr) {
    return clEnqueueReadBuffer(queue, buffer, CL_FALSE, 0, values.size() * sizeof(int), values.data(), 0, nullptr,
                               event);
}

volatile int* map(const Host& host, cl_mem buffer, cl_map_flags flags, cl_bool is_blocking = CL_TRUE) {
    return static_cast<int*>(
        clEnqueueMapBuffer(host.queue, buffer, is_blocking, flags, 0, 16, 0, nullptr, nullptr, nullptr));
}

void unmap(const Host& host, cl_mem buffer, volatile int* pointer) {
    REQUIRE(clEnqueueUnmapMemObject(host.queue, buffer, const_cast<int*>(pointer), 0, nullptr, nullptr) == CL_SUCCESS);
}

Words messages(const std::string& program, Words options = {}) {
    return listed(verdict_on(program, std::move(options)), "message");
}

} // namespace

TEST_CASE("program: ordered commands", "[.]") {
    Host host(CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
    cl_command_queue other = second_queue(host);
    cl_kernel kernel = host.kernel(doubler);
    cl_mem data = host.buffer(Ints(200, 1));
    Host::pass(kernel, data);
    // Disjoint halves.
    launch_on(host, host.queue, kernel, 0, 101);
    cl_event upper = launch_on(host, other, kernel, 101, 99);
    // Through a barrier, and through an event that a third command passes on.
    clEnqueueBarrierWithWaitList(host.queue, 0, nullptr, nullptr);
    cl_event whole = launch_on(host, host.queue, kernel, 0, 200, upper);
    clEnqueueMarkerWithWaitList(other, 1, &whole, nullptr);
    launch_on(host, other, kernel, 0, 200);
    // Through the host, which sets a user event after it has waited.
    cl_event gate = host.user_event();
    cl_event last = launch_on(host, host.queue, kernel, 0, 200, gate);
    clFinish(other);
    clSetUserEventStatus(gate, CL_COMPLETE);
    CHECK(ask<cl_int>(clGetEventInfo, last, CL_EVENT_COMMAND_EXECUTION_STATUS) == CL_COMPLETE);
    CHECK(host.read(data) == Ints(200, 16));

    // Reads do not conflict, nor do atomics, nor do interleaved elements.
    cl_kernel mixed = host.kernel("kernel void k(global int *a, global int *b, int odd) {\n"
                                  "    atomic_add(b, a[get_global_id(0)]); b[1 + odd + 2 * get_global_id(0)] = 1; }");
    cl_mem sums = host.buffer(Ints(401));
    for (const int odd : {0, 1}) {
        Host::pass(mixed, data, sums, odd);
        launch_on(host, odd != 0 ? other : host.queue, mixed, 0, 200);
    }
    clFinish(host.queue);

    // The host's memory passes from one transfer to the next without a wait.
    Ints staged(200);
    cl_mem copy = host.unwritten(200);
    download(other, data, staged);
    upload(other, copy, staged);
    download(other, sums, staged);
    clFinish(other);
    CHECK(staged[0] == 2 * 200 * 16);
    CHECK(host.read(copy) == Ints(200, 16));
}

TEST_CASE("program: racing commands", "[.]") {
    Host host;
    cl_command_queue other = second_queue(host);
    cl_kernel kernel = host.kernel(doubler);
    cl_mem data = host.buffer(Ints(200, 1));
    Host::pass(kernel, data);
    for (int round = 0; round < 3; ++round) {
        launch_on(host, host.queue, kernel, 0, 101);
        launch_on(host, other, kernel, 100, 100);
        clFinish(other);
        clFinish(host.queue);
    }
    // This one runs second, though it is enqueued first.
    cl_event gate = host.user_event();
    launch_on(host, host.queue, kernel, 0, 4, gate);
    const int zero = 0;
    clEnqueueFillBuffer(other, data, &zero, 4, 8, 4, 0, nullptr, nullptr);
    clSetUserEventStatus(gate, CL_COMPLETE);

    Ints target(4);
    download(host.queue, host.buffer(Ints(4)), target);
    download(other, host.buffer(Ints(4)), target);
    clFinish(other);
    clFinish(host.queue);
}

TEST_CASE("commands race if they touch the same bytes and nothing orders them") {
    for (const char* engine : {"simd", "fiber"}) {
        CHECK(messages("ordered commands", {"--engine", engine}).empty());
        CHECK(messages("racing commands", {"--engine", engine}) ==
              Words{"(1) kernel k writes and (2) kernel k reads bytes 400 to 403 of buffer 1 (800 bytes), and nothing "
                    "orders the two",
                    "(1) clEnqueueFillBuffer writes and (2) kernel k reads bytes 8 to 11 of buffer 1 (800 bytes), and "
                    "nothing orders the two",
                    "(1) clEnqueueReadBuffer writes and (2) clEnqueueReadBuffer writes 16 bytes of the host's memory, "
                    "and nothing orders the two"});
    }
    CHECK(messages("racing commands", {"--check", "basic"}).empty());
    CHECK(messages("racing commands", {"--suppress", "command-race kernel=k"}).size() == 1);
}

TEST_CASE("program: command buffer out of order", "[.]") {
    Host host(CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
    const auto function = []<class Signature>(const char* name, Signature* /*type*/) {
        return reinterpret_cast<Signature*>(clGetExtensionFunctionAddress(name));
    };
    using Create = void*(cl_uint, const cl_command_queue*, const void*, cl_int*);
    using Record = cl_int(void*, void*, void*, cl_kernel, cl_uint, const size_t*, const size_t*, const size_t*, cl_uint,
                          const cl_uint*, cl_uint*, void*);
    using Plain = cl_int(void*);
    using Enqueue = cl_int(cl_uint, void*, void*, cl_uint, void*, void*);
    cl_kernel kernel = host.kernel(doubler);
    for (const cl_uint waits : {1U, 0U}) {
        Host::pass(kernel, host.buffer({1}));
        void* const buffer =
            function("clCreateCommandBufferKHR", static_cast<Create*>(nullptr))(1, &host.queue, nullptr, nullptr);
        const auto record = function("clCommandNDRangeKernelKHR", static_cast<Record*>(nullptr));
        const size_t one = 1;
        cl_uint first = 0;
        record(buffer, nullptr, nullptr, kernel, 1, nullptr, &one, nullptr, 0, nullptr, &first, nullptr);
        record(buffer, nullptr, nullptr, kernel, 1, nullptr, &one, nullptr, waits, waits != 0 ? &first : nullptr,
               nullptr, nullptr);
        function("clFinalizeCommandBufferKHR", static_cast<Plain*>(nullptr))(buffer);
        CHECK(function("clEnqueueCommandBufferKHR", static_cast<Enqueue*>(nullptr))(0, nullptr, buffer, 0, nullptr,
                                                                                    nullptr) == CL_SUCCESS);
        function("clReleaseCommandBufferKHR", static_cast<Plain*>(nullptr))(buffer);
    }
}

TEST_CASE("only sync points order the commands of a command buffer that is out of order") {
    const Json findings = verdict_on("command buffer out of order")["findings"];
    REQUIRE(findings.size() == 1);
    CHECK(has(findings[0]["message"], "buffer 2"));
    CHECK(has(findings[0]["notes"]["help"], "sync point"));
}

TEST_CASE("program: impatient host", "[.]") {
    Host host;
    cl_mem data = host.buffer({1, 2, 3, 4});
    Ints values(4);
    cl_event done = nullptr;
    download(host.queue, data, values, &done);
    clFlush(host.queue);
    CHECK(values == Ints(4));
    clWaitForEvents(1, &done);
    clReleaseEvent(done);
    CHECK(values == Ints{1, 2, 3, 4});

    upload(host.queue, data, values);
    values[3] = 0;
    clFinish(host.queue);

    constexpr std::size_t large = std::size_t{1} << 24U;
    upload(host.queue, host.unwritten(large), Ints(large));
    clFinish(host.queue);

    static Ints forgotten(4);
    download(host.queue, data, forgotten);
}

TEST_CASE("the host's memory belongs to a transfer until the host has waited") {
    const Words found = messages("impatient host");
    // Without lines, the two uploads have one cause.
    REQUIRE(found.size() >= 2);
    CHECK(found[0] == "the host changes or frees the memory that it has given to clEnqueueWriteBuffer, before it has "
                      "waited for that");
    CHECK(found.back() == "the host never waits for clEnqueueReadBuffer, so its data never arrives");
}

TEST_CASE("program: host memory", "[.]") {
    Host host;
    cl_kernel kernel = host.kernel(doubler);
    Ints own{1, 2, 3, 4};
    cl_mem data =
        host.keep(clCreateBuffer(host.context, CL_MEM_USE_HOST_PTR, 16, own.data(), nullptr), clReleaseMemObject);
    Host::pass(kernel, data);
    host.launch(kernel, 4);
    clFinish(host.queue);
    CHECK(own == Ints{1, 2, 3, 4});

    volatile int* const view = map(host, data, CL_MAP_READ | CL_MAP_WRITE);
    CHECK((view == own.data() && own == Ints{2, 4, 6, 8}));
    own[0] = 10;
    unmap(host, data, view);
    own[1] = 20;
    upload(host.queue, data, own, CL_TRUE);
    // The kernel does not read this one.
    own[3] = 30;
    host.launch(kernel, 3);
    if (std::getenv("KI_EMU_EXPLAIN") != nullptr) host.launch(kernel, 4);
    download(host.queue, data, own);
    clFinish(host.queue);
    CHECK(own[1] % 40 == 0);
}

TEST_CASE("the memory of CL_MEM_USE_HOST_PTR changes hands only by maps and transfers") {
    CHECK(messages("host memory").empty());
    CHECK(messages("host memory", {"--explain"}) == Words{"the host has changed or freed byte 12 of buffer 1 (16 "
                                                          "bytes) without a map, and kernel k may not see that"});
}

TEST_CASE("program: stale pointers", "[.]") {
    Host host;
    cl_mem data = host.buffer({1, 2, 3, 4});
    volatile int* view = map(host, data, CL_MAP_READ);
    view[0] = 5;
    unmap(host, data, view);
    const int late = view[1];
    CHECK(late == 2);
    CHECK(host.read(data) == Ints{1, 2, 3, 4});

    view = map(host, data, CL_MAP_WRITE, CL_FALSE);
    clFinish(host.queue);
    view[2] = 6;
    CHECK(map(host, data, CL_MAP_WRITE) == nullptr);
    unmap(host, data, view);
    CHECK(host.read(data) == Ints{1, 2, 6, 4});

    auto* const shared = static_cast<int*>(clSVMAlloc(host.context, 0, 16, 0));
    static_cast<volatile int*>(shared)[3] = 1;
    clEnqueueSVMMemFill(host.queue, shared, &late, 4, 16, 0, nullptr, nullptr);
    clSVMFree(host.context, shared);
}

TEST_CASE("the host may touch a buffer or coarse-grained memory only while it has it mapped") {
    CHECK(messages("stale pointers") ==
          Words{"the host has written buffer 1 (16 bytes) through a map for reading, so the device does not get that",
                "the host uses byte 4 of buffer 1 (16 bytes) through a mapped pointer, after the unmap or before it "
                "has waited for the map",
                "the host touches byte 12 of shared allocation 2 (16 bytes), which it has not mapped",
                "(1) clEnqueueSVMMemFill writes and (2) clSVMFree frees bytes 0 to 15 of shared allocation 2 (16 "
                "bytes), and nothing orders the two"});
}

TEST_CASE("program: leaks", "[.]") {
    Host host;
    host.buffer({1});
    for (int i = 0; i < 3; ++i) clCreateBuffer(host.context, 0, 4, nullptr, nullptr);
}

TEST_CASE("leaked objects are reported on request") {
    CHECK(messages("leaks").empty());
    const Json findings = verdict_on("leaks", {"--leaks"})["findings"];
    REQUIRE(findings.size() == 1);
    CHECK(findings[0]["message"] == "the program exits without releasing this memory object");
    CHECK(findings[0]["count"] == 3);
}
