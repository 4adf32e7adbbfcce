// about: An assertion fails for the last two threads, which then end.
// run: --groups 1 --group-size 8 --arg out=zeros:6
// expect: unreachable-code

__global__ void failed_assertion(int *out) {
    assert(threadIdx.x < 6); //~
    __syncthreads();
    out[threadIdx.x] = 1;
}
