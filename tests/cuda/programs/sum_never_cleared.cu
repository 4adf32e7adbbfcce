// about: A sum starts from what cudaMalloc has left there.
// expect: uninitialized-read

__global__ void add(int *sum) { atomicAdd(sum, 1); } //~

int main() {
    int *sum, result;
    cudaMalloc(&sum, sizeof result);
    add<<<1, 4>>>(sum);
    cudaMemcpy(&result, sum, sizeof result, cudaMemcpyDeviceToHost);
}
