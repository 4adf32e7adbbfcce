#include "saxpy.hpp"

#include "exec/ops/half.hpp"
#include "runtime/device.hpp"

#include <fmt/format.h>

#ifdef __F16C__
#include <immintrin.h>
#endif

namespace ki::bench {
namespace {

template <class T> void loop(T* z, T a, const T* x, const T* y, std::size_t count) {
    for (std::size_t i = 0; i < count; ++i) z[i] = (a * x[i]) + y[i];
}

/// Halves, which the compiler does not vectorise by itself.
template <>
void loop(std::uint16_t* z, std::uint16_t a, const std::uint16_t* x, const std::uint16_t* y, std::size_t count) {
    const float factor = ops::from_half(a);
    std::size_t i = 0;
#ifdef __F16C__
    const auto load = [](const std::uint16_t* halves) {
        return _mm256_cvtph_ps(_mm_loadu_si128(reinterpret_cast<const __m128i*>(halves)));
    };
    for (; i + 8 <= count; i += 8)
        _mm_storeu_si128(reinterpret_cast<__m128i*>(z + i),
                         _mm256_cvtps_ph((factor * load(x + i)) + load(y + i), _MM_FROUND_TO_NEAREST_INT));
#endif
    for (; i < count; ++i)
        z[i] = static_cast<std::uint16_t>(ops::to_half((factor * ops::from_half(x[i])) + ops::from_half(y[i])));
}

class PlainSaxpy final : public HostDevice {
public:
    PlainSaxpy(const Workload& workload, unsigned threads) : HostDevice(workload), m_threads(threads) {}

    std::string version() const override { return "a plain loop"; }

    void launch() override {
        const std::size_t size = argument(1).size;
        if (size == 2) run<std::uint16_t>();
        else if (size == 4) run<float>();
        else run<double>();
    }

private:
    template <class T> void run() {
        // Waking a thread takes longer than a loop over less.
        constexpr std::size_t min_bytes_shared = 128 << 10U;
        const auto at = [&](std::size_t index) { return reinterpret_cast<T*>(argument(index).data); };
        const std::size_t count = argument(0).size / sizeof(T);
        const unsigned threads = argument(0).size < min_bytes_shared ? 1 : m_threads;
        runtime::run_on_threads(threads, [&](unsigned thread) {
            const std::size_t first = count * thread / threads;
            loop(at(0) + first, *at(1), at(2) + first, at(3) + first, (count * (thread + 1) / threads) - first);
        });
    }

    unsigned m_threads;
};

} // namespace

std::vector<Row> saxpy_rows() {
    constexpr unsigned static_size = 1024;
    std::vector<Row> rows;
    for (const bool is_static : {false, true})
        for (const char* type : {"half", "float", "double"})
            for (const unsigned size : {64, 256, 512, 1024, 2048, 4096, 16384, 32768, 65536, 262144, 1048576})
                rows.push_back({fmt::format("{}/{}/{}", is_static ? "static" : "default", type, size),
                                KI_BENCH_DIR "/saxpy/saxpy.cl",
                                fmt::format("-D T={0} -D IS_{0} --arg z=zeros:{1} --arg a=2 --arg x=random:{1} --arg "
                                            "y=random:{1} --arg n={1} "
                                            "--global-size {2} {3}",
                                            type, size, is_static ? std::max(size, static_size) : size,
                                            is_static ? fmt::format("--group-size {}", static_size) : "")});
    return rows;
}

std::unique_ptr<Device> make_plain_saxpy(const Workload& workload, unsigned threads) {
    return std::make_unique<PlainSaxpy>(workload, threads);
}

} // namespace ki::bench
