// about: Each kind of memory, symbols, streams, events and the errors of launches, all used rightly.
// expect: clean

#define OK(call) assert((call) == cudaSuccess)

__constant__ int factor;
static __device__ int launches = 40;
__managed__ int shared_total = 100;

struct Span {
    int *first, count;
};

__device__ int doubled(int x) { return 2 * x; }
__device__ int (*function_on_device)(int) = doubled;

template <class Function> __global__ void apply(Span span, Function function) {
    if (threadIdx.x == 0) atomicAdd(&launches, 1);
    if (threadIdx.x < span.count) span.first[threadIdx.x] = function(span.first[threadIdx.x]);
}

__global__ void __launch_bounds__(64) add_up(int **rows) { atomicAdd(&shared_total, rows[blockIdx.x][threadIdx.x]); }

void check_errors() {
    add_up<<<1, 2048>>>(nullptr);
    assert(cudaPeekAtLastError() == cudaErrorInvalidConfiguration);
    assert(cudaGetLastError() == cudaErrorInvalidConfiguration && cudaGetLastError() == cudaSuccess);
    add_up<<<1, 128>>>(nullptr);
    assert(cudaGetLastError() == cudaErrorInvalidValue);
    add_up<<<1, 1, 49 * 1024>>>(nullptr);
    assert(cudaGetLastError() == cudaErrorInvalidValue);
    void *pointer;
    assert(cudaMalloc(&pointer, size_t(1) << 50) == cudaErrorMemoryAllocation);
    assert(cudaSetDevice(1) == cudaErrorInvalidDevice);
    assert(cudaMemcpyToSymbol(pointer, &pointer, 8) == cudaErrorInvalidSymbol);
    assert(strcmp(cudaGetErrorName(cudaGetLastError()), "cudaErrorInvalidSymbol") == 0);
}

int main() {
    check_errors();
    cudaDeviceProp properties;
    OK(cudaGetDeviceProperties(&properties, 0));
    assert(properties.warpSize == 32 && properties.major == 7 && properties.cooperativeLaunch == 1);

    int *pinned, *device, *managed, **rows, three = 3, count = 0;
    int (*function)(int);
    OK(cudaMallocHost(&pinned, 4 * sizeof(int)));
    OK(cudaMalloc(&device, 4 * sizeof(int)));
    OK(cudaMallocManaged(&managed, 4 * sizeof(int)));
    OK(cudaMallocManaged(&rows, 2 * sizeof *rows));
    for (int i = 0; i < 4; ++i) pinned[i] = managed[i] = i;
    rows[0] = pinned, rows[1] = managed;
    OK(cudaMemcpyToSymbol(factor, &three, sizeof three));
    OK(cudaMemcpyFromSymbol(&function, function_on_device, sizeof function));

    cudaStream_t first, second;
    cudaEvent_t copied;
    OK(cudaStreamCreate(&first));
    OK(cudaStreamCreateWithFlags(&second, cudaStreamNonBlocking));
    OK(cudaEventCreate(&copied));
    OK(cudaMemcpyAsync(device, pinned, 4 * sizeof(int), cudaMemcpyHostToDevice, first));
    OK(cudaEventRecord(copied, first));
    OK(cudaStreamWaitEvent(second, copied));
    apply<<<1, 32, 0, second>>>(Span{device, 4}, [] __device__(int x) { return x * factor; });
    apply<<<1, 32, 0, first>>>(Span{managed, 4}, function);
    OK(cudaMemcpyAsync(pinned, device, 4 * sizeof(int), cudaMemcpyDeviceToHost, second));
    OK(cudaStreamSynchronize(second));
    assert(pinned[3] == 9);
    add_up<<<2, 4>>>(rows);
    OK(cudaMemcpyFromSymbol(&count, launches, sizeof count));
    assert(count == 42 && managed[3] == 6 && shared_total == 100 + 18 + 12);

    char *image, corner[2][3];
    size_t pitch;
    OK(cudaMallocPitch(&image, &pitch, 5, 4));
    OK(cudaMemset2D(image, pitch, 7, 5, 4));
    OK(cudaMemcpy2D(corner, 3, image + 2 * pitch + 2, pitch, 3, 2, cudaMemcpyDeviceToHost));
    assert(corner[1][2] == 7);
    assert(cudaFree(pinned) == cudaErrorInvalidValue);
    OK(cudaFreeHost(pinned));
    OK(cudaDeviceReset());
    OK(cudaMemcpyFromSymbol(&count, launches, sizeof count));
    assert(count == 40);
}
