// about: The launch counts elements of dynamic shared memory where it should count bytes.
// run: --groups 1 --group-size 8 --shared-memory 8
// expect: out-of-bounds

__global__ void dynamic_shared_too_small() {
    extern __shared__ float cells[];
    cells[threadIdx.x] = 0; //~
}
