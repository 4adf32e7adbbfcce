// about: Lanes of one warp take a lock in turn, and a block polls a volatile flag of the block before it.
// run: --groups 3 --group-size 32 --arg lock=zeros:1 --arg count=zeros:1 --arg flags=zeros:3 --arg chain=zeros:3
// result: count=96
// result: chain=1,2,3
// expect: clean

__global__ void lock_within_warp(int *lock, int *count, volatile int *flags, int *chain) {
    while (atomicCAS(lock, 0, 1) != 0) {}
    __threadfence();
    ++*count;
    __threadfence();
    atomicExch(lock, 0);

    if (threadIdx.x != 0) return;
    const int block = blockIdx.x;
    while (block > 0 && flags[block - 1] == 0) {}
    __threadfence();
    chain[block] = 1 + (block > 0 ? chain[block - 1] : 0);
    __threadfence();
    flags[block] = 1;
}
