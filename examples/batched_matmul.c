// A batched, transposed matmul as a defined built-in kernel. It uses nothing that PoCL's headers lack.
//
//   cc -Iinclude examples/batched_matmul.c -lOpenCL -o batched_matmul && ki-emu exec -- ./batched_matmul
#define CL_TARGET_OPENCL_VERSION 300
#include <ki/cl_tensors.h>

#include <stdio.h>
#include <stdlib.h>

enum { BATCHES = 2, M = 2, N = 3, K = 4 };

static void check(cl_int status, const char* what) {
    if (status == CL_SUCCESS) return;
    fprintf(stderr, "%s fails with %d\n", what, status);
    exit(EXIT_FAILURE);
}

static cl_tensor_desc_exp matrices(cl_ulong rows, cl_ulong columns) {
    static const cl_tensor_layout_blas_exp row_major = {{2, 1}};
    return (cl_tensor_desc_exp){3,          CL_TENSOR_DTYPE_FP32_EXP, {0}, {BATCHES, rows, columns},
                                &row_major, CL_TENSOR_LAYOUT_BLAS_EXP};
}

static cl_mem make_tensor(cl_context context, const cl_tensor_desc_exp* description, size_t size, void* data) {
    const cl_mem_properties properties[] = {CL_MEM_TENSOR_EXP, (cl_mem_properties)description, 0};
    cl_int status = CL_SUCCESS;
    cl_mem tensor =
        clCreateBufferWithProperties(context, properties, data ? CL_MEM_COPY_HOST_PTR : 0, size, data, &status);
    check(status, "creating a tensor");
    return tensor;
}

int main(void) {
    cl_platform_id platform = NULL;
    cl_device_id device = NULL;
    cl_int status = CL_SUCCESS;
    check(clGetPlatformIDs(1, &platform, NULL), "finding a platform");
    check(clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL), "finding a device");
    cl_context context = clCreateContext(NULL, 1, &device, NULL, NULL, &status);
    cl_command_queue queue = clCreateCommandQueueWithProperties(context, device, NULL, &status);
    check(status, "creating a queue");

    // Each matrix of `a` is stored as K by M, and is transposed.
    const cl_dbk_attributes_matmul_exp attributes = {matrices(K, M), matrices(K, N), matrices(M, N),
                                                     CL_TRUE,        CL_FALSE,       {0}};
    const cl_dbk_id_exp id = CL_DBK_MATMUL_EXP;
    const char* name = "product";
    const void* list = &attributes;
    const clCreateProgramWithDefinedBuiltInKernelsEXP_fn create_program =
        (clCreateProgramWithDefinedBuiltInKernelsEXP_fn)clGetExtensionFunctionAddressForPlatform(
            platform, "clCreateProgramWithDefinedBuiltInKernelsEXP");
    check(create_program ? CL_SUCCESS : CL_INVALID_OPERATION, "finding the extension");
    cl_program program = create_program(context, 1, &device, 1, &id, &name, &list, NULL, &status);
    check(status, "creating the program");
    check(clBuildProgram(program, 1, &device, "", NULL, NULL), "building it");
    cl_kernel kernel = clCreateKernel(program, name, &status);
    check(status, "creating the kernel");

    float a[BATCHES * K * M];
    float b[BATCHES * K * N];
    float c[BATCHES * M * N];
    for (int i = 0; i < BATCHES * K * M; ++i) a[i] = (float)i;
    for (int i = 0; i < BATCHES * K * N; ++i) b[i] = (float)(i % 5);
    const cl_mem tensors[] = {make_tensor(context, &attributes.a, sizeof a, a),
                              make_tensor(context, &attributes.b, sizeof b, b),
                              make_tensor(context, &attributes.c, sizeof c, NULL)};
    for (cl_uint i = 0; i < 3; ++i)
        check(clSetKernelArg(kernel, i, sizeof(cl_mem), (const void*)&tensors[i]), "passing a tensor");
    const size_t one = 1;
    check(clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &one, NULL, 0, NULL, NULL), "the launch");
    check(clEnqueueReadBuffer(queue, tensors[2], CL_TRUE, 0, sizeof c, c, 0, NULL, NULL), "reading the result");
    for (int i = 0; i < BATCHES * M * N; ++i) printf("%g%c", c[i], (i + 1) % (M * N) == 0 ? '\n' : ' ');

    for (int i = 0; i < 3; ++i) clReleaseMemObject(tensors[i]);
    clReleaseKernel(kernel);
    clReleaseProgram(program);
    clReleaseCommandQueue(queue);
    clReleaseContext(context);
    return EXIT_SUCCESS;
}
