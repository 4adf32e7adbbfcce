// about: Device code that is linked across files and a library, beside a C++ file that calls the runtime.
// expect: clean

extern __device__ int step;
__device__ int stepped(int value);
int warp_size();

static __device__ int own = 1000;
static __global__ void run(int *value) { *value = stepped(*value) + own; }

// A kernel that is not static uses this before the host does.
static __constant__ int factor;
__global__ void scale(int *value) { *value *= factor; }

int main() {
    int *value, ten = 10;
    cudaMallocManaged(&value, sizeof *value);
    *value = warp_size();
    cudaMemcpyToSymbol(step, &ten, sizeof ten);
    run<<<1, 1>>>(value);
    cudaMemcpyToSymbol(factor, &ten, sizeof ten);
    scale<<<1, 1>>>(value);
    cudaDeviceSynchronize();
    return *value == 11420 ? 0 : 1;
}
