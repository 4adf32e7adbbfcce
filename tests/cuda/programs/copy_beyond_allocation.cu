// about: An allocation counts elements, and its copy bytes.
// expect: out-of-bounds

int main() {
    int values[4] = {}, *device;
    cudaMalloc(&device, 4);
    assert(cudaMemcpy(device, values, sizeof values, cudaMemcpyHostToDevice) == cudaErrorInvalidValue); //~
}
