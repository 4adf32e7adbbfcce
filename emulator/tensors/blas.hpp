// OpenBLAS. It is loaded on first use, since it starts threads and takes longer to load than most runs take.
#pragma once

#include <cstddef>
#include <cstdint>

namespace ki::tensors {

/// Rows that lie `pitch` elements apart, or such columns.
template <class T> struct Matrix {
    const T* data = nullptr;
    std::uint64_t pitch = 0;
    bool is_column_major = false;

    Matrix from(std::uint64_t row, std::uint64_t column) const {
        return {data + (is_column_major ? (column * pitch) + row : (row * pitch) + column), pitch, is_column_major};
    }
};

/// The largest extent or pitch that the BLAS takes.
inline constexpr std::uint64_t max_blas_size = INT32_MAX;

/// While one exists, the library keeps to the calling thread.
class Blas {
public:
    /// Throws Unsupported if the library is missing.
    Blas();
    Blas(const Blas&) = delete;
    Blas& operator=(const Blas&) = delete;
    ~Blas();

    /// A build without threads may have no locks either.
    static bool is_thread_safe();

    /// Fills `product`, which has m rows of n and no gaps. T is float, double or a std::complex of those.
    template <class T>
    static void multiply(const Matrix<T>& a, const Matrix<T>& b, T* product, std::uint64_t m, std::uint64_t n,
                         std::uint64_t k);
};

} // namespace ki::tensors
