// The workloads again in C++, for the benchmark's c++ column. OpenCL C fuses a * b + c by itself; here that is
// std::fma.
#include <ki/ki.hpp>

#include <cmath>

using uint = unsigned;

inline int local_x() { return static_cast<int>(ki::get_local_id().x); }
inline int local_y() { return static_cast<int>(ki::get_local_id().y); }
inline int global_x() { return static_cast<int>(ki::get_global_id().x); }
inline int global_y() { return static_cast<int>(ki::get_global_id().y); }

void bitonic(uint* out, const uint* in) {
    const auto keys = ki::localmemory<uint, 256>();
    const uint lid = local_x();
    keys[lid] = in[ki::get_global_id().x];
    ki::barrier();
    for (uint run = 2; run <= ki::get_local_size().x; run *= 2) {
        for (uint gap = run / 2; gap > 0; gap /= 2) {
            if (const uint other = lid ^ gap; other > lid) {
                const uint mine = keys[lid];
                const uint theirs = keys[other];
                if ((mine > theirs) == ((lid & run) == 0)) {
                    keys[lid] = theirs;
                    keys[other] = mine;
                }
            }
            ki::barrier();
        }
    }
    out[ki::get_global_id().x] = keys[lid];
}

void histogram(uint* bins, const uint* in, int n) {
    const auto counts = ki::localmemory<uint, 256>();
    counts[local_x()] = 0;
    ki::barrier();
    for (int i = global_x(); i < n; i += static_cast<int>(ki::get_global_size().x))
        ki::atomic_add(counts[in[i] % 256], 1);
    ki::barrier();
    ki::atomic_add(bins[local_x()], counts[local_x()]);
}

void mandelbrot(int* out, int size, int limit) {
    const float cx = (static_cast<float>(global_x()) * (3.0F / 256)) - 2;
    const float cy = (static_cast<float>(global_y()) * (3.0F / 256)) - 1.5F;
    float x = 0;
    float y = 0;
    int steps = 0;
    for (; steps < limit && (x * x) + (y * y) <= 4; ++steps)
        y = (2 * std::exchange(x, (x * x) - (y * y) + cx) * y) + cy;
    out[(global_y() * size) + global_x()] = steps;
}

void matmul(float* c, const float* a, const float* b, int n) {
    const auto tile_a = ki::localmemory<float, 16, 16>();
    const auto tile_b = ki::localmemory<float, 16, 16>();
    const int x = local_x();
    const int y = local_y();
    float sum = 0;
    for (int t = 0; t < n; t += 16) {
        tile_a(x, y) = a[(global_y() * n) + t + x];
        tile_b(x, y) = b[((t + y) * n) + global_x()];
        ki::barrier();
        for (int k = 0; k < 16; ++k) sum = std::fma(tile_a(k, y), tile_b(x, k), sum);
        ki::barrier();
    }
    c[(global_y() * n) + global_x()] = sum;
}

struct alignas(16) float4 {
    float x, y, z, w;
};

void nbody(float* force, const float* bodies, int n) {
    const auto tile = ki::localmemory<float4, 128>();
    const auto body = [&](int i) { return reinterpret_cast<const float4*>(bodies)[i]; };
    const float4 self = body(global_x());
    float4 pull{};
    for (int first = 0; first < n; first += 128) {
        tile[local_x()] = body(first + local_x());
        ki::barrier();
        for (int j = 0; j < 128; ++j) {
            const float4 other = tile[j];
            const float4 d{other.x - self.x, other.y - self.y, other.z - self.z, 0};
            const float inverse = 1 / std::sqrt(std::fma(d.z, d.z, std::fma(d.y, d.y, d.x * d.x)) + 0.01F);
            const float scale = other.w * inverse * inverse * inverse;
            pull = {std::fma(d.x, scale, pull.x), std::fma(d.y, scale, pull.y), std::fma(d.z, scale, pull.z), 0};
        }
        ki::barrier();
    }
    reinterpret_cast<float4*>(force)[global_x()] = pull;
}

void options(float* call, const float* spot, const float* years) {
    const auto normal_cdf = [](float x) { return 0.5F * std::erfc(-x * 0.70710678F); };
    const std::size_t i = ki::get_global_id().x;
    constexpr float strike = 100;
    constexpr float rate = 0.03F;
    constexpr float sigma = 0.25F;
    const float s = std::fma(100.0F, spot[i], 50.0F);
    const float t = std::fma(2.0F, years[i], 0.25F);
    const float spread = sigma * std::sqrt(t);
    const float d = std::fma(rate + (0.5F * sigma * sigma), t, std::log(s / strike)) / spread;
    call[i] = (s * normal_cdf(d)) - (strike * std::exp(-rate * t) * normal_cdf(d - spread));
}

void reduce(float* out, const float* in) {
    const auto partial = ki::localmemory<float, 256>();
    const int lid = local_x();
    partial[lid] = in[ki::get_global_id().x];
    ki::barrier();
    for (int stride = static_cast<int>(ki::get_local_size().x / 2); stride > 0; stride /= 2) {
        if (lid < stride) partial[lid] += partial[lid + stride];
        ki::barrier();
    }
    if (lid == 0) out[ki::get_group_id().x] = partial[0];
}

void saxpy(float* z, float a, const float* x, const float* y, int n) {
    if (const int i = global_x(); i < n) z[i] = std::fma(a, x[i], y[i]);
}

void scan(uint* out, const uint* in) {
    const auto sums = ki::localmemory<uint, 256>();
    const int lid = local_x();
    sums[lid] = in[ki::get_global_id().x];
    for (int step = 1; step < static_cast<int>(ki::get_local_size().x); step *= 2) {
        ki::barrier();
        const uint left = lid >= step ? sums[lid - step] : 0;
        ki::barrier();
        sums[lid] += left;
    }
    out[ki::get_global_id().x] = sums[lid];
}

void spmv(float* y, const float* values, const uint* columns, const uint* lengths, const float* x) {
    const uint row = global_x();
    const auto rows = static_cast<uint>(ki::get_global_size().x);
    const uint length = 1 + (lengths[row] % 16);
    float sum = 0;
    for (uint k = 0; k < length; ++k)
        sum = std::fma(values[(k * rows) + row], x[columns[(k * rows) + row] & 0xffff], sum);
    y[row] = sum;
}

void stencil(float* out, const float* in, int width, int height) {
    const int x = global_x();
    const int y = global_y();
    if (x == 0 || y == 0 || x >= width - 1 || y >= height - 1) return;
    const int i = (y * width) + x;
    out[i] = 0.2F * (in[i] + in[i - 1] + in[i + 1] + in[i - width] + in[i + width]);
}

void transpose(float* out, const float* in, int n) {
    const auto tile = ki::localmemory<float, 17, 16>();
    const int x = local_x();
    const int y = local_y();
    const auto left = static_cast<int>(ki::get_group_id().x * 16);
    const auto top = static_cast<int>(ki::get_group_id().y * 16);
    tile(x, y) = in[((top + y) * n) + left + x];
    ki::barrier();
    out[((left + y) * n) + top + x] = tile(y, x);
}
