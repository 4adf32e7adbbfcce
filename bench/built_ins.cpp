// Times the built-in kernels beside OpenBLAS itself, and what substitution and fusion gain. It prints a Markdown table.
#include "ki/tensor.hpp"
#include "support/clock.hpp"

#include <cblas.h>
#include <fmt/format.h>

#include <algorithm>
#include <random>
#include <thread>

namespace {

using Matrix = ki::buffer<float, 2>;
using Work = std::function<void()>;

Matrix random_matrix(std::size_t rows, std::size_t columns) {
    static std::mt19937 random;
    Matrix matrix(columns, rows);
    std::ranges::generate(matrix, [] { return std::uniform_real_distribution<float>(-1, 1)(random); });
    return matrix;
}

/// The two take turns, and each keeps its best time.
void compare(const std::string& title, const std::string& other_title, const Work& own, const Work& other) {
    std::array best{1e9, 1e9};
    for (int round = 0; round < 5; ++round) {
        for (const std::size_t side : {0U, 1U}) {
            // The threads of one would otherwise still be spinning while the other runs.
            std::this_thread::sleep_for(std::chrono::milliseconds(200));
            const auto start = ki::support::Clock::now();
            do {
                const auto launched = ki::support::Clock::now();
                (side == 0 ? own : other)();
                best.at(side) = std::min(best.at(side), ki::support::seconds_since(launched));
            } while (ki::support::seconds_since(start) < 0.2);
        }
    }
    fmt::print("| {} | {:.2f} | {} | {:.2f} | {:.2f}x |\n", title, 1000 * best[0], other_title, 1000 * best[1],
               best[1] / best[0]);
    std::fflush(stdout);
}

void compare_with_blas(const ki::backend& backend) {
    constexpr int size = 1024;
    const Matrix a = random_matrix(size, size);
    const Matrix b = random_matrix(size, size);
    Matrix c(size, size);
    compare(
        "`gemm`, 1024³ floats", "`cblas_sgemm`", [&] { ki::gemm(2, a, b, 0.5, c, c)(backend); },
        [&] {
            cblas_sgemm(CblasRowMajor, CblasNoTrans, CblasNoTrans, size, size, size, 2, a.data(), size, b.data(), size,
                        0.5, c.data(), size);
        });
}

void compare_with_fallback() {
    constexpr int size = 512;
    const Matrix a = random_matrix(size, size);
    const Matrix b = random_matrix(size, size);
    Matrix c(size, size);
    const auto launch_with = [&](ki::claims claims) -> Work {
        const ki::backend backend({.check_races = false, .check_uninitialized = false, .claims = claims});
        return [&, kernel = backend.compile_file(KI_EXAMPLES "/claimed_matmul.cl")] {
            kernel(ki::grid{{size / 16, size / 16}, {16, 16}}, a, b, c, size, size, size);
        };
    };
    compare("`claimed_matmul.cl` replaced, 512³", "The kernel, with basic checks", launch_with(ki::claims::replace),
            launch_with(ki::claims::ignore));
}

void compare_with_unfused(const ki::backend& backend, std::size_t size, std::size_t depth) {
    const Matrix a = random_matrix(size, depth);
    const Matrix b = random_matrix(depth, size);
    Matrix c(size, size);
    const std::array calls{ki::matmul(a, b, c), ki::leaky_relu(c, c, 0.01)};
    ki::command_buffer commands(backend);
    for (const ki::built_in& call : calls) commands.add(call);
    if (commands.finalize().empty()) throw std::logic_error("nothing was fused");
    compare(fmt::format("`matmul` fused with `leaky_relu`, {0} by {0} by {1}", size, depth), "One after the other",
            commands, [&] {
                for (const ki::built_in& call : calls) call(backend);
            });
}

} // namespace

int main() {
    try {
        const ki::backend backend;
        fmt::print("| What | ms | Beside | ms | Ratio |\n| --- | ---: | --- | ---: | ---: |\n");
        compare_with_blas(backend);
        compare_with_fallback();
        compare_with_unfused(backend, 1024, 1024);
        compare_with_unfused(backend, 4096, 32);
        fmt::print("\nThreads: {}. {}\n", backend.multiprocessor_count(), openblas_get_config());
    } catch (const std::exception& error) {
        std::fprintf(stderr, "%s\n", error.what());
        return 2;
    }
}
