// about: A call through a pointer that was never set.
// run: --groups 1 --group-size 1 --arg out=zeros:1
// expect: invalid-argument

__device__ int (*chosen)(int);

__global__ void null_function_pointer(int *out) { *out = chosen(1); } //~
