// flow/rejoin/own_switch_in_a_guarded_loop fails
// The rule: Items may go different ways between two barriers.
// Seen on cpu-skylake-avx512-Intel(R) Xeon(R) Processor @ 2.60GHz, driver 7.1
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
    "#define NUM_GROUPS(d) ((uint)get_num_groups(d))\n"
    "#define BARRIER() barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE)\n"
    "\n"
    "\n"
    "typedef u32 T;\n"
    "KERNEL k(GLOBAL T *out, GLOBAL const T *in, GLOBAL T *cells, GLOBAL u32 *notes, u32 n) {\n"
    "    const u32 L = LOCAL_SIZE(0) * LOCAL_SIZE(1) * LOCAL_SIZE(2);\n"
    "    const u32 l = LOCAL_ID(0) + LOCAL_SIZE(0) * (LOCAL_ID(1) + LOCAL_SIZE(1) * LOCAL_ID(2));\n"
    "    const u32 g = GROUP_ID(0) + NUM_GROUPS(0) * (GROUP_ID(1) + NUM_GROUPS(1) * GROUP_ID(2));\n"
    "    const u32 i = g * L + l;\n"
    "    u32 x = in[i];\n"
    "    u32 j = 0;\n"
    "    do {\n"
    "        if (n) {\n"
    "            BARRIER();\n"
    "            x = 3 * x + l;\n"
    "            switch (x % 3) {\n"
    "            case 0:\n"
    "            case 1: break;\n"
    "            default: x = 3 * x + n;\n"
    "            }\n"
    "        }\n"
    "    } while (++j < n);\n"
    "    out[i] = x;\n"
    "}\n";

static uint32_t buffer0[37] = {90, 90, 90, 90, 90, 90, 90, 90, 90, 90, 90, 90, 90, 90, 90, 90,
    90, 90, 90, 90, 90, 90, 90, 90, 90, 90, 90, 90, 90, 90, 90, 90,
    90, 90, 90, 90, 90};
static uint32_t buffer1[37] = {5, 29, 7, 36, 22, 4, 38, 40, 15, 35, 19, 21, 21, 23, 21, 32,
    37, 13, 29, 39, 19, 12, 34, 0, 37, 23, 4, 10, 20, 11, 5, 34,
    7, 23, 7, 4, 38};
static uint32_t buffer2[37] = {0};
static uint32_t buffer3[1] = {0};
static uint32_t value4[1] = {5};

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
    cl_mem device_buffer2 = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, sizeof buffer2, buffer2, &status);
    CHECK(clSetKernelArg(kernel, 2, sizeof(cl_mem), &device_buffer2));
    cl_mem device_buffer3 = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, sizeof buffer3, buffer3, &status);
    CHECK(clSetKernelArg(kernel, 3, sizeof(cl_mem), &device_buffer3));
    CHECK(clSetKernelArg(kernel, 4, sizeof value4, value4));
    const size_t items[] = {21}, group[] = {7};
    CHECK(clEnqueueNDRangeKernel(queue, kernel, 1, NULL, items, group, 0, NULL, NULL));
    CHECK(clFinish(queue));
    CHECK(clEnqueueReadBuffer(queue, device_buffer0, CL_TRUE, 0, sizeof buffer0, buffer0, 0, NULL, NULL));

    int wrong = 0;
    if (buffer0[2] != 494534u) wrong = 1, printf("buffer0[2] is %llu, expected 494534\n", 0ull + buffer0[2]);
    if (buffer0[5] != 383816u) wrong = 1, printf("buffer0[5] is %llu, expected 383816\n", 0ull + buffer0[5]);
    if (buffer0[9] != 2147906u) wrong = 1, printf("buffer0[9] is %llu, expected 2147906\n", 0ull + buffer0[9]);
    if (buffer0[12] != 1387649u) wrong = 1, printf("buffer0[12] is %llu, expected 1387649\n", 0ull + buffer0[12]);
    if (buffer0[16] != 2266004u) wrong = 1, printf("buffer0[16] is %llu, expected 2266004\n", 0ull + buffer0[16]);
    if (!wrong) puts("passed");
    return wrong;
}
