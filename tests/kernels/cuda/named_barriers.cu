// about: One warp produces and another consumes, through two named barriers, while a third has left.
// run: --groups 1 --group-size 96 --arg out=zeros:32
// expect: clean

__global__ void named_barriers(int *out) {
    __shared__ int cells[32];
    const int lane = threadIdx.x % 32, warp = threadIdx.x / 32;
    if (warp == 2) return;
    for (int round = 0; round < 3; ++round) {
        if (warp == 0) {
            if (round > 0) asm volatile("bar.sync 2, 64;");
            cells[lane] = round + lane;
            asm volatile("bar.arrive 1, 64;");
        } else {
            asm volatile("bar.sync 1, 64;");
            out[lane] += cells[31 - lane];
            if (round < 2) asm volatile("bar.arrive 2, 64;");
        }
    }
    if (warp == 0) __barrier_sync(0);
    else __barrier_sync(0);
    assert(out[lane] == 3 + 3 * (31 - lane));
}
