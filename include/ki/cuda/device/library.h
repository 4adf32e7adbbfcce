// The part of the C library that a device has.
#pragma once

extern "C" {
__device__ int printf(const char* format, ...);
__device__ void __assert_fail(const char* condition, const char* file, unsigned line, const char* function);
__device__ void __assertfail(const char* condition, const char* file, unsigned line, const char* function, size_t width);
}

// The heap hands out each byte once.
template <class = void> struct __ki_heap {
    static constexpr unsigned long long size = 64ULL << 20;
    static constexpr unsigned long long alignment = 16;

    static __device__ void* take(size_t bytes) {
        static unsigned long long used;
        alignas(alignment) static char heap[size];
        if (bytes > size) return nullptr;
        const unsigned long long start = atomicAdd(&used, (bytes + alignment - 1) / alignment * alignment);
        return start + bytes <= size ? heap + start : nullptr;
    }
};

extern "C" {
KI_DEVICE void* malloc(size_t bytes) noexcept { return __ki_heap<>::take(bytes); }
KI_DEVICE void free(void*) noexcept {}
}

namespace std {
using ::free;
using ::malloc;
using ::printf;
} // namespace std
