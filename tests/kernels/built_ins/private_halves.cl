// about: An item multiplies halves in private memory, in OpenCL C 1.2.
// run: --groups 1 --group-size 2 --std CL1.2 --arg out=zeros:2
// result: out=-3,-2
#include <ki_built_ins.h>

#pragma OPENCL EXTENSION cl_khr_fp16 : enable

kernel void private_halves(global float *out) {
    half row[2] = {get_local_id(0), -3}, column[2] = {2, 2};
    float product[1];
    ki_matmul(KI_TRANS_A, 1, 1, 2, row, 1, column, 1, product, 1);
    ki_leaky_relu(1, 0.5f, product, out + get_local_id(0));
}
