// about: After an assertion has failed, so does every call that uses the device.
// expect: unreachable-code

__global__ void check(int limit) { assert(threadIdx.x < limit); } //~

int main() {
    void *pointer;
    check<<<1, 4>>>(3);
    assert(cudaGetLastError() == cudaSuccess);
    assert(cudaDeviceSynchronize() == cudaErrorAssert && cudaMalloc(&pointer, 1) == cudaErrorAssert);
}
