// about: Half and bfloat16, cooperative groups up to the grid, and libcu++'s atomics.
// expect: clean

#include <cooperative_groups.h>
#include <cooperative_groups/reduce.h>
#include <cooperative_groups/scan.h>
#include <cuda/atomic>
#include <cuda_bf16.h>
#include <cuda_fp16.h>

namespace cg = cooperative_groups;

struct Totals {
    __half half;
    __nv_bfloat16 bfloat;
    __half2 pair;
    int parts[4];
    int flagged;
    int flag;
};

__global__ void halves(Totals* totals) {
    const __half x = __int2half_rn(threadIdx.x);
    assert(__half2float(x * x + __float2half(0.5f)) == threadIdx.x * threadIdx.x + 0.5f);
    assert(__half2int_rz(__hfma(x, x, -x)) == threadIdx.x * (threadIdx.x - 1) && x < __half(40) && !__hisnan(x));
    const __half2 pair = __hmul2(__floats2half2_rn(1, 2), __half2half2(x));
    assert(__low2half(pair) == x && __high2float(pair) == 2 * threadIdx.x && __hbge2(pair, __half2half2(x)));
    assert(__shfl_xor_sync(~0u, x, 1) == __half(threadIdx.x ^ 1) && hsqrt(x * x) == x && hexp(x - x) == __half(1));
    assert(__half_as_ushort(__float2half_ru(1.0001f + 0 * threadIdx.x)) == 0x3c01);

    const __nv_bfloat16 y = __float2bfloat16(257.f + 2 * (threadIdx.x & 1));
    assert(__bfloat162float(y) == (threadIdx.x & 1 ? 260 : 256) && float(y + y) == 2 * float(y));
    atomicAdd(&totals->half, x);
    atomicAdd(&totals->pair, pair);
    atomicAdd(&totals->bfloat, __nv_bfloat16(1.f));
}

__global__ void groups(Totals* totals) {
    const cg::grid_group grid = cg::this_grid();
    const cg::thread_block block = cg::this_thread_block();
    const auto tile = cg::tiled_partition<8>(block);
    assert(cg::reduce(tile, 1, cg::plus<int>()) == 8 && cg::inclusive_scan(tile, 2) == 2 * (tile.thread_rank() + 1));
    if (block.thread_rank() % 4 == 0) assert(cg::coalesced_threads().size() == 8);
    assert(cg::binary_partition(tile, tile.thread_rank() < 3).size() == (tile.thread_rank() < 3 ? 3 : 5));

    if (block.thread_rank() == 5) totals->parts[blockIdx.x] = blockIdx.x + 1;
    grid.sync();
    assert(totals->parts[3 - blockIdx.x] == 4 - blockIdx.x);

    const cuda::atomic_ref<int, cuda::thread_scope_device> flag(totals->flag);
    if (grid.thread_rank() == 70) totals->flagged = 7, flag.store(1, cuda::memory_order_release);
    if (grid.thread_rank() != 0) return;
    while (flag.load(cuda::memory_order_acquire) == 0) {}
    assert(totals->flagged == 7);
}

int main() {
    Totals* totals;
    cudaMallocManaged(&totals, sizeof *totals);
    memset(static_cast<void*>(totals), 0, sizeof *totals);
    halves<<<1, 32>>>(totals);
    void* arguments[] = {&totals};
    assert(cudaLaunchCooperativeKernel(groups, 4000, 64, arguments) == cudaErrorCooperativeLaunchTooLarge);
    assert(cudaLaunchCooperativeKernel(groups, 4, 64, arguments) == cudaSuccess);
    assert(cudaDeviceSynchronize() == cudaSuccess);
    assert(float(totals->half) == 496 && __high2float(totals->pair) == 992 && float(totals->bfloat) == 32);
}
