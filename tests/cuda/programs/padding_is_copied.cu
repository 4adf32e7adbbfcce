// about: Structs with padding go to the host, through a parameter and through a pointer in a struct.
// expect: clean

struct Found {
    bool is_found;
    long index;
};

struct Output {
    Found* data;
};

__global__ void find(Found* first, Output second) {
    __shared__ Found found;
    found.is_found = true;
    found.index = 7;
    *first = found;
    *second.data = found;
}

int main() {
    Found* results;
    Found seen[2];
    cudaMalloc(&results, sizeof seen);
    find<<<1, 1>>>(results, {results + 1});
    cudaMemcpy(seen, results, sizeof seen, cudaMemcpyDeviceToHost);
    return seen[0].index + seen[1].index != 14;
}
