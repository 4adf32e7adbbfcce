// about: Thrust's sort, scan and reduce, and CUB's block and warp primitives, against the host's results.
// expect: clean
#include <cub/cub.cuh>
#include <thrust/device_vector.h>
#include <thrust/host_vector.h>
#include <thrust/reduce.h>
#include <thrust/scan.h>
#include <thrust/sort.h>

#include <algorithm>
#include <cstdio>
#include <numeric>
#include <random>
#include <vector>

constexpr int threads = 128;
constexpr int per_thread = 4;
constexpr int tile = threads * per_thread;

__global__ void primitives(const int* in, int* sorted, int* scanned, int* sums) {
    using Load = cub::BlockLoad<int, threads, per_thread, cub::BLOCK_LOAD_WARP_TRANSPOSE>;
    using Sort = cub::BlockRadixSort<int, threads, per_thread>;
    using Scan = cub::BlockScan<int, threads>;
    using Reduce = cub::BlockReduce<int, threads>;
    __shared__ union {
        Load::TempStorage load;
        Sort::TempStorage sort;
        Scan::TempStorage scan;
        Reduce::TempStorage reduce;
    } storage;
    __shared__ cub::WarpReduce<int>::TempStorage warp_reduce[threads / 32];
    __shared__ cub::WarpScan<int>::TempStorage warp_scan[threads / 32];

    int items[per_thread], before[per_thread];
    Load(storage.load).Load(in, items);
    __syncthreads();
    Scan(storage.scan).ExclusiveSum(items, before);
    cub::StoreDirectBlocked(threadIdx.x, scanned, before);
    __syncthreads();
    const int total = Reduce(storage.reduce).Sum(items);
    __syncthreads();
    Sort(storage.sort).Sort(items);
    cub::StoreDirectBlocked(threadIdx.x, sorted, items);

    int up_to;
    cub::WarpScan<int>(warp_scan[threadIdx.x / 32]).InclusiveSum(in[threadIdx.x], up_to);
    const int of_warp = cub::WarpReduce<int>(warp_reduce[threadIdx.x / 32]).Sum(in[threadIdx.x]);
    if (threadIdx.x == 0) sums[0] = total, sums[1] = of_warp;
    if (threadIdx.x == 9) sums[2] = up_to;
}

int failures = 0;

void check(bool holds, const char* what) {
    std::printf("%s: %s\n", what, holds ? "right" : "wrong");
    failures += !holds;
}

template <class T> std::vector<T> on_host(const thrust::device_vector<T>& values) {
    std::vector<T> copy(values.size());
    thrust::copy(values.begin(), values.end(), copy.begin());
    return copy;
}

int main() {
    std::mt19937 random(1);
    std::vector<int> in(30011);
    for (int& value : in) value = int(random() % 20000) - 10000;
    std::vector<int> sorted = in, scanned(in.size());
    std::sort(sorted.begin(), sorted.end());
    std::exclusive_scan(in.begin(), in.end(), scanned.begin(), 0);

    const thrust::device_vector<int> given = in;
    thrust::device_vector<int> values = given;
    check(thrust::reduce(given.begin(), given.end()) == std::accumulate(in.begin(), in.end(), 0), "reduce");
    thrust::exclusive_scan(given.begin(), given.end(), values.begin());
    check(on_host(values) == scanned, "scan");
    values = given;
    thrust::sort(values.begin(), values.end());
    check(on_host(values) == sorted, "radix sort");
    values = given;
    thrust::sort(values.begin(), values.end(), [] __host__ __device__(int a, int b) { return a < b; });
    check(on_host(values) == sorted, "merge sort");

    thrust::device_vector<int> tile_sorted(tile), tile_scanned(tile), sums(3);
    primitives<<<1, threads>>>(given.data().get(), tile_sorted.data().get(), tile_scanned.data().get(), sums.data().get());
    check(on_host(tile_scanned) == std::vector(scanned.begin(), scanned.begin() + tile), "block scan");
    check(on_host(sums) == std::vector{scanned[tile], scanned[32], scanned[10]}, "block and warp sums");
    in.resize(tile);
    std::sort(in.begin(), in.end());
    check(on_host(tile_sorted) == in, "block sort");
    return failures;
}
