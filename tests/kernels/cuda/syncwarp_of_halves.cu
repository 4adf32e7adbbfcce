// about: Each half of a warp synchronises by itself, which orders its own lanes and not the other half's.
// run: --groups 1 --group-size 32 --arg out=zeros:32
// expect: data-race

__global__ void syncwarp_of_halves(int *out) {
    __shared__ int near[32], far[32];
    const int lane = threadIdx.x;
    near[lane] = far[lane] = lane;
    __syncwarp(lane < 16 ? 0xffff : 0xffff0000);
    out[lane] = near[lane ^ 1];
    out[lane] += far[lane ^ 16]; //~
}
