#include "host.hpp"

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
    CHECK(clSVMAlloc(host.context, CL_MEM_SVM_FINE_GRAIN_BUFFER | CL_MEM_SVM_ATOMICS, 4, 0) == nullptr);
}
