// about: threadIdx and its kin are a uint3 and a dim3, which can be copied and passed on.
// run: --groups 1,2 --group-size 2 --arg out=zeros:4
// result: out=2200,2201,2210,2211
// expect: clean

template <class Sizes> __device__ unsigned along(Sizes sizes, int d) { return d == 0 ? sizes.x : sizes.y; }
__device__ unsigned first(const uint3 &index) { return index.x; }

__global__ void index_variables_as_values(unsigned *out) {
    static_assert(sizeof threadIdx == 12);
    auto block = blockIdx;
    const uint3 size = blockDim;
    const dim3 &either = block.y == 0 ? gridDim : blockDim;
    const dim3 thread = threadIdx;
    out[block.y * size.x + thread.x] = 1000 * along(gridDim, 1) + 100 * either.x * either.y + 10 * along(block, 1) + first(threadIdx);
}
