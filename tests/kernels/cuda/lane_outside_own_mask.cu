// about: The upper half of a warp calls __syncwarp with the mask of the lower half.
// run: --groups 1 --group-size 32
// expect: collective-divergence

__global__ void lane_outside_own_mask() { __syncwarp(0xffff); } //~
