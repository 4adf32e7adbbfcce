// The lanes of a warp need not run in lock step, so each step needs a __syncwarp().
// run: --groups 1 --group-size 32 --arg in=iota:32 --arg out=zeros:1
// expect: data-race

__global__ void warp_sum(const int *in, int *out) {
    volatile __shared__ int cells[32];
    const int lane = threadIdx.x;
    cells[lane] = in[lane];
    __syncwarp();
    for (int half = 16; half > 0; half /= 2)
        if (lane < half) cells[lane] += cells[lane + half];
    if (lane == 0) *out = cells[0];
}
