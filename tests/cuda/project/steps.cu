__device__ int step = 1;
static __device__ int own = 100;

__device__ int stepped(int value) { return value + step + own; }
