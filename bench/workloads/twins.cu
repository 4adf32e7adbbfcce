// The workloads in CUDA, each under the name of its OpenCL file, whose launch it takes.

__global__ void bitonic(unsigned *out, const unsigned *in) {
    __shared__ unsigned keys[256];
    unsigned lid = threadIdx.x;
    keys[lid] = in[blockIdx.x * blockDim.x + threadIdx.x];
    __syncthreads();
    for (unsigned run = 2; run <= blockDim.x; run *= 2) {
        for (unsigned gap = run / 2; gap > 0; gap /= 2) {
            unsigned other = lid ^ gap;
            if (other > lid) {
                unsigned mine = keys[lid], theirs = keys[other];
                if ((mine > theirs) == ((lid & run) == 0)) {
                    keys[lid] = theirs;
                    keys[other] = mine;
                }
            }
            __syncthreads();
        }
    }
    out[blockIdx.x * blockDim.x + threadIdx.x] = keys[lid];
}

__global__ void histogram(unsigned *bins, const unsigned *in, int n) {
    __shared__ unsigned counts[256];
    int lid = threadIdx.x;
    counts[lid] = 0;
    __syncthreads();
    for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x) atomicAdd(&counts[in[i] % 256], 1);
    __syncthreads();
    atomicAdd(&bins[lid], counts[lid]);
}

__global__ void mandelbrot(int *out, int size, int limit) {
#pragma clang fp contract(off)
    int px = blockIdx.x * blockDim.x + threadIdx.x, py = blockIdx.y * blockDim.y + threadIdx.y;
    float cx = px * (3.0f / 256) - 2.0f, cy = py * (3.0f / 256) - 1.5f;
    float x = 0, y = 0;
    int steps = 0;
    while (steps < limit && x * x + y * y <= 4.0f) {
        float next = x * x - y * y + cx;
        y = 2 * x * y + cy;
        x = next;
        steps++;
    }
    out[py * size + px] = steps;
}

__global__ void matmul(float *c, const float *a, const float *b, int n) {
    constexpr int tile = 16;
    __shared__ float tile_a[tile][tile], tile_b[tile][tile];
    int x = threadIdx.x, y = threadIdx.y;
    int col = blockIdx.x * blockDim.x + threadIdx.x, row = blockIdx.y * blockDim.y + threadIdx.y;
    float sum = 0;
    for (int t = 0; t < n; t += tile) {
        tile_a[y][x] = a[row * n + t + x];
        tile_b[y][x] = b[(t + y) * n + col];
        __syncthreads();
        for (int k = 0; k < tile; k++) sum += tile_a[y][k] * tile_b[k][x];
        __syncthreads();
    }
    c[row * n + col] = sum;
}

__global__ void nbody(float *force, const float *bodies, int n) {
    __shared__ float4 tile[128];
    int lid = threadIdx.x, gid = blockIdx.x * blockDim.x + threadIdx.x;
    float4 self = reinterpret_cast<const float4 *>(bodies)[gid];
    float3 pull = {0, 0, 0};
    for (int first = 0; first < n; first += 128) {
        tile[lid] = reinterpret_cast<const float4 *>(bodies)[first + lid];
        __syncthreads();
        for (int j = 0; j < 128; j++) {
            float3 d = {tile[j].x - self.x, tile[j].y - self.y, tile[j].z - self.z};
            float inverse = rsqrtf(d.x * d.x + d.y * d.y + d.z * d.z + 0.01f);
            float scale = tile[j].w * inverse * inverse * inverse;
            pull = {pull.x + d.x * scale, pull.y + d.y * scale, pull.z + d.z * scale};
        }
        __syncthreads();
    }
    reinterpret_cast<float4 *>(force)[gid] = make_float4(pull.x, pull.y, pull.z, 0);
}

__device__ float normal_cdf(float x) { return 0.5f * erfcf(-x * float(M_SQRT1_2)); }

__global__ void options(float *call, const float *spot, const float *years) {
    size_t i = blockIdx.x * blockDim.x + threadIdx.x;
    const float strike = 100, rate = 0.03f, sigma = 0.25f;
    float s = 50 + 100 * spot[i], t = 0.25f + 2 * years[i];
    float spread = sigma * sqrtf(t);
    float d = (logf(s / strike) + (rate + 0.5f * sigma * sigma) * t) / spread;
    call[i] = s * normal_cdf(d) - strike * expf(-rate * t) * normal_cdf(d - spread);
}

__global__ void reduce(float *out, const float *in) {
    __shared__ float partial[256];
    int lid = threadIdx.x;
    partial[lid] = in[blockIdx.x * blockDim.x + threadIdx.x];
    __syncthreads();
    for (int stride = blockDim.x / 2; stride > 0; stride /= 2) {
        if (lid < stride) partial[lid] += partial[lid + stride];
        __syncthreads();
    }
    if (lid == 0) out[blockIdx.x] = partial[0];
}

__global__ void saxpy(float *z, float a, const float *x, const float *y, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) z[i] = a * x[i] + y[i];
}

__global__ void scan(unsigned *out, const unsigned *in) {
    __shared__ unsigned sums[256];
    int lid = threadIdx.x;
    sums[lid] = in[blockIdx.x * blockDim.x + threadIdx.x];
    for (int step = 1; step < blockDim.x; step *= 2) {
        __syncthreads();
        unsigned left = lid >= step ? sums[lid - step] : 0;
        __syncthreads();
        sums[lid] += left;
    }
    out[blockIdx.x * blockDim.x + threadIdx.x] = sums[lid];
}

__global__ void spmv(float *y, const float *values, const unsigned *columns, const unsigned *lengths, const float *x) {
    unsigned row = blockIdx.x * blockDim.x + threadIdx.x, rows = gridDim.x * blockDim.x;
    unsigned length = 1 + lengths[row] % 16;
    float sum = 0;
    for (unsigned k = 0; k < length; k++) sum += values[k * rows + row] * x[columns[k * rows + row] & 0xffff];
    y[row] = sum;
}

__global__ void stencil(float *out, const float *in, int width, int height) {
    int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
    if (x == 0 || y == 0 || x >= width - 1 || y >= height - 1) return;
    int i = y * width + x;
    out[i] = 0.2f * (in[i] + in[i - 1] + in[i + 1] + in[i - width] + in[i + width]);
}

__global__ void transpose(float *out, const float *in, int n) {
    __shared__ float tile[16][17];
    int x = threadIdx.x, y = threadIdx.y;
    int left = blockIdx.x * 16, top = blockIdx.y * 16;
    tile[y][x] = in[(top + y) * n + left + x];
    __syncthreads();
    out[(left + y) * n + top + x] = tile[x][y];
}
