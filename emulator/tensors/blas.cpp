#include "tensors/blas.hpp"

#include "support/error.hpp"
#include "tensors/lines.hpp"

#include <cblas.h>
#include <dlfcn.h>

#include <mutex>

namespace ki::tensors {
namespace {

void* find_symbol(const char* name) {
    static void* const library = [] {
        void* const handle = dlopen("libopenblas.so.0", RTLD_LAZY | RTLD_LOCAL);
        if (handle == nullptr) throw Unsupported(std::string("a matrix product needs OpenBLAS: ") + dlerror());
        return handle;
    }();
    void* const symbol = dlsym(library, name);
    if (symbol == nullptr) throw Unsupported(std::string("OpenBLAS lacks ") + name);
    return symbol;
}

#define KI_BLAS(name) reinterpret_cast<decltype(&(name))>(find_symbol(#name))

/// The host may use the same library, so its setting is put back.
struct Users {
    std::mutex mutex;
    unsigned count = 0;
    int threads_before = 1;
} users;

} // namespace

Blas::Blas() {
    const std::scoped_lock lock(users.mutex);
    if (users.count == 0) {
        users.threads_before = KI_BLAS(openblas_get_num_threads)();
        KI_BLAS(openblas_set_num_threads)(1);
    }
    ++users.count;
}

Blas::~Blas() { // NOLINT(bugprone-exception-escape): the constructor has found the symbol.
    const std::scoped_lock lock(users.mutex);
    if (--users.count == 0) KI_BLAS(openblas_set_num_threads)(users.threads_before);
}

bool Blas::is_thread_safe() { return KI_BLAS(openblas_get_parallel)() != OPENBLAS_SEQUENTIAL; }

template <class T>
void Blas::multiply(const Matrix<T>& a, const Matrix<T>& b, T* product, std::uint64_t m, std::uint64_t n,
                    std::uint64_t k) {
    const auto call = [&](auto gemm, auto alpha, auto beta) {
        const auto size = [](std::uint64_t value) { return static_cast<blasint>(value); };
        const auto order = [](const Matrix<T>& matrix) { return matrix.is_column_major ? CblasTrans : CblasNoTrans; };
        gemm(CblasRowMajor, order(a), order(b), size(m), size(n), size(k), alpha, a.data, size(a.pitch), b.data,
             size(b.pitch), beta, product, size(n));
    };
    const T one = 1;
    const T zero = 0;
    if constexpr (std::is_same_v<T, float>) call(KI_BLAS(cblas_sgemm), one, zero);
    else if constexpr (std::is_same_v<T, double>) call(KI_BLAS(cblas_dgemm), one, zero);
    else call(sizeof(T) == 8 ? KI_BLAS(cblas_cgemm) : KI_BLAS(cblas_zgemm), &one, &zero);
}

#define KI_MULTIPLY(T)                                                                                                 \
    template void Blas::multiply(const Matrix<T>&, const Matrix<T>&, std::add_pointer_t<T>, std::uint64_t,             \
                                 std::uint64_t, std::uint64_t)
KI_MULTIPLY(float);
KI_MULTIPLY(double);
KI_MULTIPLY(std::complex<float>);
KI_MULTIPLY(std::complex<double>);

} // namespace ki::tensors
