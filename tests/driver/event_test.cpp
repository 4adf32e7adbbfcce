#include "host.hpp"

#include <malloc.h>

#include <thread>

using namespace ki::test;

namespace {

cl_int status_of(cl_event event) { return ask<cl_int>(clGetEventInfo, event, CL_EVENT_COMMAND_EXECUTION_STATUS); }

cl_event fill(Host& host, cl_mem buffer, int value, cl_event after = nullptr) {
    cl_event event = nullptr;
    clEnqueueFillBuffer(host.queue, buffer, &value, 4, 0, 4, after == nullptr ? 0 : 1,
                        after == nullptr ? nullptr : &after, &event);
    return host.keep(event, clReleaseEvent);
}

} // namespace

TEST_CASE("a user event holds back all that follows in order, and out of order only up to a barrier") {
    for (const bool is_in_order : {true, false}) {
        Host host(CL_QUEUE_PROFILING_ENABLE | (is_in_order ? 0 : CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE));
        cl_mem cell = host.buffer({0});
        cl_event gate = host.user_event();
        cl_event first = fill(host, cell, 1, gate);
        CHECK((status_of(fill(host, cell, 2)) == CL_COMPLETE) == !is_in_order);
        clEnqueueBarrier(host.queue);
        cl_event last = fill(host, host.buffer({0}), 3);
        CHECK(status_of(last) == CL_SUBMITTED);

        Ints seen;
        clSetEventCallback(
            last, CL_COMPLETE, [](cl_event, cl_int status, void* list) { static_cast<Ints*>(list)->push_back(status); },
            &seen);
        std::jthread opener(clSetUserEventStatus, gate, CL_COMPLETE);
        REQUIRE(clFinish(host.queue) == CL_SUCCESS);
        opener.join();
        CHECK(seen == Ints{CL_COMPLETE});
        CHECK(host.read(cell) == Ints{is_in_order ? 2 : 1});
        CHECK(ask<cl_ulong>(clGetEventProfilingInfo, first, CL_PROFILING_COMMAND_END) <=
              ask<cl_ulong>(clGetEventProfilingInfo, last, CL_PROFILING_COMMAND_START));
    }
}

TEST_CASE("a failed event fails the commands that name it") {
    Host host;
    cl_mem cell = host.buffer({0});
    cl_event gate = host.user_event();
    cl_event second = fill(host, cell, 2, fill(host, cell, 1, gate));
    REQUIRE(clSetUserEventStatus(gate, -100) == CL_SUCCESS);
    CHECK(clSetUserEventStatus(gate, CL_COMPLETE) == CL_INVALID_OPERATION);
    CHECK(clWaitForEvents(1, &second) == CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST);
    CHECK(host.read(cell) == Ints{0});
}

TEST_CASE("a long line of commands may wait for an event, or be dropped with it") {
    for (const bool is_set : {true, false}) {
        Host host;
        cl_event gate = clCreateUserEvent(host.context, nullptr);
        clEnqueueMarkerWithWaitList(host.queue, 1, &gate, nullptr);
        for (int i = 0; i < 200'000; ++i) clEnqueueBarrier(host.queue);
        if (is_set) clSetUserEventStatus(gate, CL_COMPLETE);
        clReleaseEvent(gate);
        CHECK(clFinish(host.queue) == CL_SUCCESS);
    }
}

TEST_CASE("100,000 launches from 8 threads all count, and leave no memory behind") {
    constexpr int threads = 8;
    constexpr int launches = 6250;
    Host host;
    auto* const program = ask<cl_program>(
        clGetKernelInfo,
        host.kernel("kernel void k(global int *n, global int *own) { atomic_inc(n); own[get_global_id(0)] = 1; }"),
        CL_KERNEL_PROGRAM);
    cl_mem counter = host.buffer({0});
    const auto work = [&](cl_command_queue queue) {
        for (int i = 0; i < launches; ++i) {
            cl_kernel kernel = clCreateKernel(program, "k", nullptr);
            cl_mem own = clCreateBuffer(host.context, 0, 8, nullptr, nullptr);
            clSetKernelArg(kernel, 0, sizeof(cl_mem), static_cast<const void*>(&counter));
            clSetKernelArg(kernel, 1, sizeof(cl_mem), static_cast<const void*>(&own));
            const std::size_t items = 2;
            cl_event done = nullptr;
            clEnqueueNDRangeKernel(queue, kernel, 1, nullptr, &items, nullptr, 0, nullptr, &done);
            clReleaseMemObject(own);
            clReleaseKernel(kernel);
            if (i % 16 == 0) clWaitForEvents(1, &done);
            clReleaseEvent(done);
        }
        clFinish(queue);
    };
    // The first half fills the driver's memory of released handles.
    std::array<std::size_t, 2> in_use{};
    for (std::size_t& bytes : in_use) {
        {
            std::vector<std::jthread> all;
            for (int i = 0; i < threads; ++i)
                all.emplace_back(work, i % 2 == 0
                                           ? host.queue
                                           : host.keep(clCreateCommandQueue(host.context, host.device, 0, nullptr),
                                                       clReleaseCommandQueue));
        }
        bytes = mallinfo2().uordblks;
    }
    CHECK(host.read(counter) == Ints{2 * 2 * threads * launches});
    // One block lost per launch would be 1.6 MB or more. The handles of the buffers keep 0.4 MB.
    CHECK(in_use[1] < in_use[0] + 800'000);
}
