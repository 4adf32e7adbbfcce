// about: The host refills a pinned buffer while its copy is pending.
// expect: command-race

int main() {
    int *pinned, *device;
    cudaMallocHost(&pinned, sizeof(int));
    cudaMalloc(&device, sizeof(int));
    *pinned = 1;
    cudaMemcpyAsync(device, pinned, sizeof(int), cudaMemcpyHostToDevice); //~
    *pinned = 2;
    cudaDeviceSynchronize();
}
