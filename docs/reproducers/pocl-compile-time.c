// A hang with a barrier in a switch, and a barrier in a branch, and more
// The rule: A barrier works in a branch that the whole group takes.
// Seen on cpu-skylake-avx512-Intel(R) Xeon(R) Processor @ 2.60GHz, driver 7.1
#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static const char *source =
    "#ifdef cl_khr_fp16\n"
    "#pragma OPENCL EXTENSION cl_khr_fp16 : enable\n"
    "#endif\n"
    "#ifdef cl_khr_fp64\n"
    "#pragma OPENCL EXTENSION cl_khr_fp64 : enable\n"
    "#endif\n"
    "#ifdef cl_khr_int64_extended_atomics\n"
    "#pragma OPENCL EXTENSION cl_khr_int64_base_atomics : enable\n"
    "#pragma OPENCL EXTENSION cl_khr_int64_extended_atomics : enable\n"
    "#endif\n"
    "#pragma OPENCL EXTENSION cl_khr_global_int32_base_atomics : enable\n"
    "#pragma OPENCL EXTENSION cl_khr_global_int32_extended_atomics : enable\n"
    "#pragma OPENCL EXTENSION cl_khr_local_int32_base_atomics : enable\n"
    "#pragma OPENCL EXTENSION cl_khr_local_int32_extended_atomics : enable\n"
    "#define u32 uint\n"
    "#define KERNEL kernel void\n"
    "#define FUNCTION static\n"
    "#define GLOBAL global\n"
    "#define LOCAL local\n"
    "#define LOCAL_ARRAY(type, name, count) local type name[count]\n"
    "#define LOCAL_ID(d) ((uint)get_local_id(d))\n"
    "#define GROUP_ID(d) ((uint)get_group_id(d))\n"
    "#define LOCAL_SIZE(d) ((uint)get_local_size(d))\n"
    "#define BARRIER() barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE)\n"
    "#define ATOMIC_ADD(p, v) atom_add(p, v)\n"
    "\n"
    "\n"
    "FUNCTION u32 pass_on(LOCAL u32 *tile, u32 from, u32 to, u32 value) {\n"
    "    tile[to] = value;\n"
    "    BARRIER();\n"
    "    value = tile[from];\n"
    "    BARRIER();\n"
    "    return value;\n"
    "}\n"
    "\n"
    "KERNEL k(GLOBAL u32 *out, GLOBAL u32 *scratch, u32 n) {\n"
    "    LOCAL_ARRAY(u32, tile, 64);\n"
    "    LOCAL_ARRAY(u32, agreed, 1);\n"
    "    const u32 l = LOCAL_ID(0);\n"
    "    const u32 g = GROUP_ID(0);\n"
    "    const u32 L = LOCAL_SIZE(0);\n"
    "    u32 w = g;\n"
    "    u32 u = n;\n"
    "    u32 c = 1;\n"
    "    u32 b = l * 7u + g;\n"
    "    u32 a = l;\n"
    "    GLOBAL u32 *slots = scratch + g * L;\n"
    "    u32 own[4] = {l, 1, 2, 3};\n"
    "    {\n"
    "    u32 k0 = 0;\n"
    "    do {\n"
    "        switch ((g ^ 6u) % 3u) {\n"
    "        case 0:\n"
    "            BARRIER();\n"
    "            slots[l] = ((l * w) + (a ^ k0));\n"
    "            BARRIER();\n"
    "            c += own[(l / 3u) % 4u];\n"
    "            b += slots[(l % 6u) % L];\n"
    "            BARRIER();\n"
    "            ;\n"
    "        case 1:\n"
    "            tile[l] = (0u + (8u ^ a));\n"
    "            BARRIER();\n"
    "            c += tile[(k0 + c) % L];\n"
    "            BARRIER();\n"
    "            if (w % 2u != 0) {\n"
    "                if (l == (2u + u) % L) agreed[0] = ((b + c) % 3u);\n"
    "                BARRIER();\n"
    "                if (l != 0) ATOMIC_ADD(agreed, (u - l));\n"
    "                BARRIER();\n"
    "                u = agreed[0];\n"
    "                BARRIER();\n"
    "                if (l == (0u % 4u) % L) agreed[0] = c;\n"
    "                BARRIER();\n"
    "                w = agreed[0];\n"
    "                BARRIER();\n"
    "                a = a * 3u + ((l + l) | c);\n"
    "            }\n"
    "            break;\n"
    "        default:\n"
    "            if ((n & g) % 4u != 0) {\n"
    "                if ((n * 7u) % 3u == 0) continue;\n"
    "            } else {\n"
    "                if (l == (u + g) % L) agreed[0] = n;\n"
    "                BARRIER();\n"
    "                if ((7u - a) % 3u == 0) ATOMIC_ADD(agreed, (n * 3u));\n"
    "                BARRIER();\n"
    "                a = a * 3u + ((w / 6u) | (w >> 7u));\n"
    "                u = agreed[0];\n"
    "                BARRIER();\n"
    "                BARRIER();\n"
    "            }\n"
    "            for (u32 k2 = (w % 4u) % 4u; k2 > 0; k2--) {\n"
    "                c += pass_on(tile, (a + l) % L, l, ((c % 5u) + (n ^ k2)));\n"
    "                if (l == (k0 & 7u) % L) agreed[0] = ((3u + l) % 4u);\n"
    "                BARRIER();\n"
    "                if ((a + 0u) % 4u == 0) ATOMIC_ADD(agreed, (1u + n));\n"
    "                BARRIER();\n"
    "                c = c * 3u + (0u * 3u);\n"
    "                w = agreed[0];\n"
    "                BARRIER();\n"
    "            }\n"
    "            BARRIER();\n"
    "            ;\n"
    "        }\n"
    "    } while (++k0 < g % 4u);\n"
    "    }\n"
    "    for (u32 k3 = 0; k3 < 5u % 4u; k3++) {\n"
    "        {\n"
    "        u32 k4 = 0;\n"
    "        do {\n"
    "            if ((n * k3) % 4u != 0) {\n"
    "                tile[l] = (l ^ (a ^ l));\n"
    "                BARRIER();\n"
    "                c = c * 3u + ((k3 ^ a) & (c ^ c));\n"
    "                a += tile[(w / 7u) % L];\n"
    "                BARRIER();\n"
    "                u += ((g - k3) - w);\n"
    "            } else {\n"
    "                BARRIER();\n"
    "                b = b * 3u + k4;\n"
    "            }\n"
    "            switch ((w / 5u) % 3u) {\n"
    "            case 0:\n"
    "                b += pass_on(tile, (w * 5u) % L, l, ((n >> 6u) / 4u));\n"
    "                c = c * 3u + (5u | (a ^ k4));\n"
    "                ;\n"
    "            case 1:\n"
    "                if ((1u * 4u) % 2u != 0) continue;\n"
    "                BARRIER();\n"
    "                tile[l] = ((4u & a) & 3u);\n"
    "                BARRIER();\n"
    "                a += tile[(c ^ 5u) % L];\n"
    "                BARRIER();\n"
    "                break;\n"
    "            default:\n"
    "                w += ((g * k4) * 5u);\n"
    "                a = a * 3u + k3;\n"
    "                if (w % 3u == 0) continue;\n"
    "                ;\n"
    "            }\n"
    "        } while (++k4 < (5u ^ 8u) % 4u);\n"
    "        }\n"
    "        if ((n % 7u) % 4u == 0) {\n"
    "            own[3u % 4u] += (w ^ (5u * 5u));\n"
    "            if ((k3 | n) % 4u == 0) continue;\n"
    "            c += pass_on(tile, (b * 7u) % L, l, l);\n"
    "        }\n"
    "        a = a * 3u + (b * (a - a));\n"
    "    }\n"
    "    if (((0u * 6u) & 1u) || ((u ^ g) & 2u)) {\n"
    "        for (u32 k5 = 0;; k5++) {\n"
    "            if (k5 >= n % 4u) break;\n"
    "            if ((u + 5u) % 2u != 0) {\n"
    "                slots[l] = ((7u | l) | l);\n"
    "                BARRIER();\n"
    "                b = b * 3u + (1u % 7u);\n"
    "                c += slots[(b + c) % L];\n"
    "                BARRIER();\n"
    "            } else {\n"
    "                BARRIER();\n"
    "                tile[l] = ((c / 4u) + (b - c));\n"
    "                BARRIER();\n"
    "                a = a * 3u + a;\n"
    "                b += tile[(c + b) % L];\n"
    "                BARRIER();\n"
    "            }\n"
    "            tile[l] = ((w + a) - (w * c));\n"
    "            BARRIER();\n"
    "            a += tile[(l - a) % L];\n"
    "            BARRIER();\n"
    "            b = b * 3u + (0u * 2u);\n"
    "        }\n"
    "        a = a * 3u + (l >> 4u);\n"
    "    }\n"
    "    out[g * L + l] = ((a) * 31u + b) * 31u + c;\n"
    "}\n";

static uint32_t buffer0[64] = {0};
static uint32_t buffer1[64] = {0};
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
    const size_t items[] = {64}, group[] = {64};
    CHECK(clEnqueueNDRangeKernel(queue, kernel, 1, NULL, items, group, 0, NULL, NULL));
    CHECK(clFinish(queue));

    int wrong = 0;
    if (!wrong) puts("passed");
    return wrong;
}
