// A crash with a barrier in a switch, and a barrier in a loop, and more
// The rule: A barrier works in a branch that the whole group takes.
// Seen on Intel(R) Xeon(R) Processor @ 2.60GHz, driver 2026.20.1.0.12_160000
#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static const char *source =
    "#define u32 uint\n"
    "#define KERNEL kernel void\n"
    "#define GLOBAL global\n"
    "#define LOCAL_ID(d) ((uint)get_local_id(d))\n"
    "#define GROUP_ID(d) ((uint)get_group_id(d))\n"
    "#define LOCAL_SIZE(d) ((uint)get_local_size(d))\n"
    "#define BARRIER() barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE)\n"
    "\n"
    "\n"
    "KERNEL k(GLOBAL u32 *out, GLOBAL u32 *scratch, u32 n) {\n"
    "    const u32 l = LOCAL_ID(0);\n"
    "    const u32 g = GROUP_ID(0);\n"
    "    const u32 L = LOCAL_SIZE(0);\n"
    "    u32 u = n;\n"
    "    u32 b = l * 7u + g;\n"
    "    u32 a = l;\n"
    "    {\n"
    "    u32 k0 = 0;\n"
    "    do {\n"
    "        switch (n % 3u) {\n"
    "        case 0:\n"
    "            ;\n"
    "        case 1:\n"
    "            if (n) continue;\n"
    "            break;\n"
    "        default:\n"
    "            BARRIER();\n"
    "            ;\n"
    "        }\n"
    "        u += n;\n"
    "        for (u32 k1 = 0;; k1++) {\n"
    "            if (k1 >= (6u + u) % 4u) break;\n"
    "            if (((k1 ^ n) & 1u) && ((6u ^ k0) & 2u)) break;\n"
    "            b = b * 3u + a;\n"
    "        }\n"
    "    } while (++k0 < n % 4u);\n"
    "    }\n"
    "    out[g * L + l] = (a) * 31u + b;\n"
    "}\n";

static uint32_t buffer0[2] = {0};
static uint32_t buffer1[2] = {0};
static uint32_t value2[1] = {3};

static void check(cl_int status, int line) {
    if (status == CL_SUCCESS) return;
    printf("error %d in line %d\n", status, line);
    exit(2);
}
#define CHECK(status) check(status, __LINE__)

// The argument is the number of the platform, from 0.
int main(int argc, char **argv) {
    alarm(30); // Ends a hang.
    cl_platform_id platforms[16] = {0};
    cl_device_id device;
    char version[256];
    cl_int status;
    CHECK(clGetPlatformIDs(16, platforms, NULL));
    CHECK(clGetDeviceIDs(platforms[argc > 1 ? atoi(argv[1]) & 15 : 0], CL_DEVICE_TYPE_ALL, 1, &device, NULL));
    CHECK(clGetDeviceInfo(device, CL_DEVICE_VERSION, sizeof version, version, NULL));
    puts(version);
    cl_context context = clCreateContext(NULL, 1, &device, NULL, NULL, &status);
    CHECK(status);
    cl_command_queue queue = clCreateCommandQueue(context, device, 0, &status);
    cl_program program = clCreateProgramWithSource(context, 1, &source, NULL, &status);
    const char *options = version[7] == '3' ? "-cl-std=CL3.0" : version[7] == '2' ? "-cl-std=CL2.0" : "";
    CHECK(clBuildProgram(program, 1, &device, options, NULL, NULL));
    cl_kernel kernel = clCreateKernel(program, "k", &status);
    CHECK(status);
    cl_mem device_buffer0 = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, sizeof buffer0, buffer0, &status);
    CHECK(clSetKernelArg(kernel, 0, sizeof(cl_mem), &device_buffer0));
    cl_mem device_buffer1 = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, sizeof buffer1, buffer1, &status);
    CHECK(clSetKernelArg(kernel, 1, sizeof(cl_mem), &device_buffer1));
    CHECK(clSetKernelArg(kernel, 2, sizeof value2, value2));
    const size_t items[] = {2}, group[] = {2};
    CHECK(clEnqueueNDRangeKernel(queue, kernel, 1, NULL, items, group, 0, NULL, NULL));
    CHECK(clFinish(queue));

    int wrong = 0;
    if (!wrong) puts("passed");
    return wrong;
}
