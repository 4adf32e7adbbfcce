// about: The host reads managed memory that a kernel has written, without waiting for the kernel.
// expect: command-race

__global__ void fill(int *out) { out[threadIdx.x] = 1; }

int main() {
    int *out;
    cudaMallocManaged(&out, 8 * sizeof(int));
    fill<<<1, 4>>>(out);
    return out[3] - 1; //~
}
