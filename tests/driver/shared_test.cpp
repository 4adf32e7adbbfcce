#include "host.hpp"

#include <CL/cl_ext.h>

using namespace ki::test;

TEST_CASE("a kernel follows the host's pointers through shared memory, and may step back from an inner one") {
    struct Node {
        Node* next;
        cl_long value;
    };
    Host host;
    auto* const nodes = static_cast<Node*>(clSVMAlloc(host.context, CL_MEM_SVM_FINE_GRAIN_BUFFER, 2 * sizeof(Node), 0));
    auto* const last = static_cast<Node*>(clSVMAlloc(host.context, 0, sizeof(Node), 0));
    REQUIRE((nodes != nullptr && last != nullptr));
    nodes[0] = {last, 1};
    nodes[1] = {nodes, 20};
    Node copy{nullptr, 300};
    REQUIRE(clEnqueueSVMMemcpy(host.queue, CL_TRUE, last, &copy, sizeof copy, 0, nullptr, nullptr) == CL_SUCCESS);

    cl_kernel kernel = host.kernel(R"(typedef struct Node { global struct Node *next; long value; } Node;
        kernel void k(global Node *first) {
            long sum = first[-1].value * 4000;
            global Node *at = first;
            for (; at->next; at = at->next) sum += at->value;
            at->value += sum + (to_global((Node *)at) ? 50000 : 0);
            at->next = first;
        })",
                                   "-cl-std=CL3.0");
    REQUIRE(clSetKernelArgSVMPointer(kernel, 0, &nodes[1]) == CL_SUCCESS);
    REQUIRE(clSetKernelExecInfo(kernel, CL_KERNEL_EXEC_INFO_SVM_PTRS, sizeof(void*), static_cast<const void*>(&last)) ==
            CL_SUCCESS);
    REQUIRE(host.launch(kernel, 1) == CL_SUCCESS);
    REQUIRE(clEnqueueSVMMap(host.queue, CL_TRUE, CL_MAP_READ, last, sizeof(Node), 0, nullptr, nullptr) == CL_SUCCESS);
    CHECK(last->value == 54321);
    CHECK(last->next == &nodes[1]);

    CHECK(clSetKernelArgSVMPointer(kernel, 0, &copy) == CL_INVALID_ARG_VALUE);
    CHECK(clEnqueueSVMMemcpy(host.queue, CL_TRUE, &copy, last, sizeof copy + 1, 0, nullptr, nullptr) ==
          CL_INVALID_VALUE);
    CHECK(clSVMAlloc(host.context, CL_MEM_SVM_ATOMICS, 4, 0) == nullptr);
}

TEST_CASE("unified memory describes itself, and one flag lets a kernel reach all allocations of a kind") {
    Host host;
    auto* const table = static_cast<void**>(clHostMemAllocINTEL(host.context, nullptr, 3 * sizeof(void*), 0, nullptr));
    REQUIRE(table != nullptr);
    const int seven = 7;
    for (void*& row : std::span(table, 3)) {
        row = clSharedMemAllocINTEL(host.context, host.device, nullptr, 8, 0, nullptr);
        REQUIRE(clEnqueueMemFillINTEL(host.queue, row, &seven, 4, 8, 0, nullptr, nullptr) == CL_SUCCESS);
    }
    const void* const inner = static_cast<char*>(table[1]) + 7;
    CHECK(ask<cl_uint>(clGetMemAllocInfoINTEL, host.context, inner, CL_MEM_ALLOC_TYPE_INTEL) ==
          CL_MEM_TYPE_SHARED_INTEL);
    CHECK(ask<void*>(clGetMemAllocInfoINTEL, host.context, inner, CL_MEM_ALLOC_BASE_PTR_INTEL) == table[1]);
    CHECK(ask<cl_uint>(clGetMemAllocInfoINTEL, host.context, &seven, CL_MEM_ALLOC_TYPE_INTEL) ==
          CL_MEM_TYPE_UNKNOWN_INTEL);
    CHECK(clDeviceMemAllocINTEL(host.context, nullptr, nullptr, 8, 0, &host.error) == nullptr);
    CHECK(host.error == CL_INVALID_DEVICE);

    cl_kernel kernel = host.kernel(
        "kernel void k(global int *global *rows) { int i = get_global_id(0); rows[i][1] += i; }", "-cl-std=CL3.0");
    const cl_bool yes = CL_TRUE;
    REQUIRE(clSetKernelArgMemPointerINTEL(kernel, 0, static_cast<void*>(table)) == CL_SUCCESS);
    REQUIRE(clSetKernelExecInfo(kernel, CL_KERNEL_EXEC_INFO_INDIRECT_SHARED_ACCESS_INTEL, sizeof yes, &yes) ==
            CL_SUCCESS);
    REQUIRE(host.launch(kernel, 3) == CL_SUCCESS);
    for (int i = 0; i < 3; ++i) CHECK(static_cast<int*>(table[i])[1] == 7 + i);
}
