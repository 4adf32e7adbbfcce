#include <cuda_runtime.h>

int warp_size() {
    cudaDeviceProp properties{};
    cudaGetDeviceProperties(&properties, 0);
    return properties.warpSize;
}
