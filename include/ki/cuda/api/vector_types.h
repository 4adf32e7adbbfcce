// CUDA's qualifiers and vector types, for a machine without NVIDIA's headers.
#pragma once

#ifdef __CUDACC__
#define __host__ __attribute__((host))
#define __device__ __attribute__((device))
#define __global__ __attribute__((global))
#define __shared__ __attribute__((shared))
#define __constant__ __attribute__((constant))
#define __launch_bounds__(...) __attribute__((launch_bounds(__VA_ARGS__)))
#else
#define __host__
#define __device__
#define __global__
#define __shared__
#define __constant__
#endif
#define __forceinline__ __inline__ __attribute__((always_inline))
#define __align__(bytes) __attribute__((aligned(bytes)))
#define __builtin_align__(bytes) __align__(bytes)
#define CUDARTAPI
#define CUDART_CB

#define KI_VECTORS(name, type)                                                                                         \
    typedef struct name##1 { type x; } name##1;                                                                        \
    typedef struct __align__(2 * sizeof(type)) name##2 { type x, y; } name##2;                                         \
    typedef struct name##3 { type x, y, z; } name##3;                                                                  \
    typedef struct __align__(sizeof(type) < 4 ? 4 * sizeof(type) : 16) name##4 { type x, y, z, w; } name##4;           \
    KI_MAKE(name##1, (type x), x)                                                                                      \
    KI_MAKE(name##2, (type x, type y), x, y)                                                                           \
    KI_MAKE(name##3, (type x, type y, type z), x, y, z)                                                                \
    KI_MAKE(name##4, (type x, type y, type z, type w), x, y, z, w)
#define KI_MAKE(vector, parameters, ...)                                                                               \
    static __inline__ __host__ __device__ vector make_##vector parameters {                                            \
        const vector made = {__VA_ARGS__};                                                                             \
        return made;                                                                                                   \
    }
KI_VECTORS(char, signed char)
KI_VECTORS(uchar, unsigned char)
KI_VECTORS(short, short)
KI_VECTORS(ushort, unsigned short)
KI_VECTORS(int, int)
KI_VECTORS(uint, unsigned)
KI_VECTORS(long, long)
KI_VECTORS(ulong, unsigned long)
KI_VECTORS(longlong, long long)
KI_VECTORS(ulonglong, unsigned long long)
KI_VECTORS(float, float)
KI_VECTORS(double, double)
#undef KI_MAKE
#undef KI_VECTORS

typedef struct dim3 {
    unsigned x, y, z;
#ifdef __cplusplus
    __host__ __device__ constexpr dim3(unsigned x_ = 1, unsigned y_ = 1, unsigned z_ = 1) : x(x_), y(y_), z(z_) {}
    __host__ __device__ constexpr dim3(uint3 all) : x(all.x), y(all.y), z(all.z) {}
    __host__ __device__ constexpr operator uint3() const { return {x, y, z}; }
#endif
} dim3;
