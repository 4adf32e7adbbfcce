// about: A kernel is given memory that has been freed.
// expect: use-after-free

__global__ void fill(int *out) { out[threadIdx.x] = 1; } //~

int main() {
    int *out;
    cudaMalloc(&out, 4 * sizeof(int));
    cudaFree(out);
    fill<<<1, 4>>>(out);
}
