// about: Two idioms of CUDA's guide: a plain first guess for atomicCAS, and a last block with one fence.
// run: --groups 4 --group-size 2 --arg product=1 --arg parts=zeros:4 --arg out=zeros:1
// result: product=256
// result: out=6
// expect: clean

__device__ unsigned finished;

__global__ void idioms_of_the_guide(int *product, volatile int *parts, int *out) {
    int old = *product, assumed;
    do {
        assumed = old;
        old = atomicCAS(product, assumed, 2 * assumed);
    } while (old != assumed);

    __shared__ bool is_last;
    if (threadIdx.x == 0) {
        parts[blockIdx.x] = blockIdx.x;
        __threadfence();
        is_last = atomicInc(&finished, gridDim.x) == gridDim.x - 1;
    }
    __syncthreads();
    if (!is_last || threadIdx.x == 0) return;
    *out = parts[0] + parts[1] + parts[2] + parts[3];
    finished = 0;
}
