// about: A recursion goes deeper than it is inlined.
// run: --groups 1 --group-size 2 --arg out=zeros:2
// expect: call-depth

__device__ int depth(int n) { return n == 0 ? 0 : 1 + depth(n - 1); } //~

__global__ void recursion_too_deep(int *out) { out[threadIdx.x] = depth(50 + 50 * threadIdx.x); }
