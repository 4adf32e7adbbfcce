// about: A template with static and dynamic shared memory, variables of the device, atomics, the heap and printf.
// run: --kernel "sum<float, 3>" --groups 2 --group-size 8 --shared-memory 32 --arg in=iota:16 --arg out=zeros:2
// result: out=95,287
// expect: clean

__constant__ int offsets[2] = {10, 1};
__device__ unsigned tickets = 5;

template <class T, int scale> __global__ void __launch_bounds__(8) sum(const T *__restrict__ in, T *out) {
    extern __shared__ T cells[];
    __shared__ T total;
    if (threadIdx.x == 0) total = offsets[0] + offsets[1];
    cells[threadIdx.x] = scale * in[blockIdx.x * blockDim.x + threadIdx.x];
    __syncthreads();
    atomicAdd_block(&total, cells[7 - threadIdx.x]);
    assert(atomicInc(&tickets, 6) <= 6);
    __syncthreads();
    if (threadIdx.x != 0) return;
    const T *copy = new T(total);
    out[blockIdx.x] = *copy;
    delete copy;
    printf("block %u of %s: %.1f\n", dim3(blockIdx).x, "two", total);
}
