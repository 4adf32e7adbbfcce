// about: The warp that arrives without waiting goes on to overwrite what the other one reads.
// run: --groups 1 --group-size 64 --arg out=zeros:32
// expect: data-race

__global__ void consumer_does_not_release(int *out) {
    __shared__ int cells[32];
    const int lane = threadIdx.x % 32;
    if (threadIdx.x < 32) {
        cells[lane] = 1;
        asm volatile("bar.arrive 1, 64;");
        cells[lane] = 2; //~
    } else {
        asm volatile("bar.sync 1, 64;");
        out[lane] = cells[lane];
    }
}
