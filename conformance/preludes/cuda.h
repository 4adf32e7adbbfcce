typedef signed char i8;
typedef unsigned char u8;
typedef short i16;
typedef unsigned short u16;
typedef int i32;
typedef unsigned u32;
typedef long long i64;
typedef unsigned long long u64;
typedef float f32;
typedef double f64;
#ifdef KI_USES_HALF
#include <cuda_fp16.h>
typedef __half f16;
#endif

extern __shared__ __align__(16) unsigned char ki_launch_sized[];

template <class Sizes> __device__ u32 ki_along(Sizes sizes, u32 d) { return d == 0 ? sizes.x : d == 1 ? sizes.y : sizes.z; }
__device__ u32 ki_item() { return threadIdx.x + blockDim.x * (threadIdx.y + blockDim.y * threadIdx.z); }
__device__ u32 ki_items() { return blockDim.x * blockDim.y * blockDim.z; }
__device__ u32 ki_lanes() { return min(32u, ki_items() - ki_item() / 32 * 32); }
__device__ u32 ki_mask() { return ~0u >> (32 - ki_lanes()); }

// Most of CUDA's atomics take 64 bits only as unsigned.
template <class T> __device__ T *ki_bits(T *p) { return p; }
__device__ u64 *ki_bits(i64 *p) { return (u64 *)p; }
#define KI_ATOMIC(name, function, ...) \
    template <class T> __device__ T name(T *p, T v, T w = 0) { return (T)function(ki_bits(p), __VA_ARGS__); }
#define KI_BITS(v) (*ki_bits(&v))
KI_ATOMIC(ki_add, atomicAdd, KI_BITS(v))
KI_ATOMIC(ki_and, atomicAnd, KI_BITS(v))
KI_ATOMIC(ki_or, atomicOr, KI_BITS(v))
KI_ATOMIC(ki_xor, atomicXor, KI_BITS(v))
KI_ATOMIC(ki_exchange, atomicExch, KI_BITS(v))
KI_ATOMIC(ki_cas, atomicCAS, KI_BITS(v), KI_BITS(w))

struct ki_sum { template <class T> __device__ T operator()(T a, T b) const { return a + b; } };
struct ki_min { template <class T> __device__ T operator()(T a, T b) const { return b < a ? b : a; } };
struct ki_max { template <class T> __device__ T operator()(T a, T b) const { return a < b ? b : a; } };

template <class Op, class T> __device__ T ki_scan(Op op, T v) {
    for (u32 reach = 1; reach < 32; reach *= 2) {
        const T earlier = __shfl_up_sync(ki_mask(), v, reach);
        if (ki_item() % 32 >= reach) v = op(earlier, v);
    }
    return v;
}
template <class T> __device__ T ki_exclusive_scan(T v) {
    const T earlier = __shfl_up_sync(ki_mask(), ki_scan(ki_sum(), v), 1);
    return ki_item() % 32 == 0 ? (T)0 : earlier;
}
template <class Op, class T> __device__ T ki_reduce(Op op, T v) { return __shfl_sync(ki_mask(), ki_scan(op, v), ki_lanes() - 1); }
template <class Op, class T> __device__ T ki_group_reduce(Op op, T v) {
    __shared__ T partial[32];
    v = ki_reduce(op, v);
    if (ki_item() % 32 == 0) partial[ki_item() / 32] = v;
    __syncthreads();
    v = partial[0];
    for (u32 warp = 1; warp * 32 < ki_items(); warp++) v = op(v, partial[warp]);
    __syncthreads();
    return v;
}

#define KERNEL extern "C" __global__ void
#define FUNCTION static __device__
#define GLOBAL
#define LOCAL
#define LOCAL_ARRAY(type, name, count) __shared__ type name[count]
#define LOCAL_PARAMETER(type, name) u64 name##_offset
#define BIND_LOCAL(type, name) type *name = (type *)(ki_launch_sized + name##_offset)
#define GLOBAL_ID(d) (GROUP_ID(d) * LOCAL_SIZE(d) + LOCAL_ID(d))
#define LOCAL_ID(d) ki_along(threadIdx, d)
#define GROUP_ID(d) ki_along(blockIdx, d)
#define GLOBAL_SIZE(d) (NUM_GROUPS(d) * LOCAL_SIZE(d))
#define LOCAL_SIZE(d) ki_along(blockDim, d)
#define NUM_GROUPS(d) ki_along(gridDim, d)
#define BARRIER() __syncthreads()
#define ATOMIC_ADD(p, v) ki_add(p, v)
#define ATOMIC_SUB(p, v) ki_add(p, 0 - (v))
#define ATOMIC_MIN(p, v) atomicMin(p, v)
#define ATOMIC_MAX(p, v) atomicMax(p, v)
#define ATOMIC_AND(p, v) ki_and(p, v)
#define ATOMIC_OR(p, v) ki_or(p, v)
#define ATOMIC_XOR(p, v) ki_xor(p, v)
#define ATOMIC_EXCHANGE(p, v) ki_exchange(p, v)
#define ATOMIC_CAS(p, expected, v) ki_cas(p, expected, v)
// PTX has no sequentially consistent access, and puts such a fence before one in its place.
#define KI_BEFORE_RELAXED(scope) ""
#define KI_BEFORE_ACQUIRE(scope) ""
#define KI_BEFORE_RELEASE(scope) ""
#define KI_BEFORE_ACQ_REL(scope) ""
#define KI_BEFORE_SEQ_CST(scope) "fence.sc." scope "; "
#define KI_ORDER_RELAXED(strongest) "relaxed."
#define KI_ORDER_ACQUIRE(strongest) "acquire."
#define KI_ORDER_RELEASE(strongest) "release."
#define KI_ORDER_ACQ_REL(strongest) "acq_rel."
#define KI_ORDER_SEQ_CST(strongest) strongest
#define SCOPE_GROUP "cta"
#define SCOPE_DEVICE "gpu"
#define ATOMIC_U32 u32
#define KI_READ(code, p, v) [](u32 *at, u32 with) { u32 r; asm volatile(code : "=r"(r) : "l"(at), "r"(with) : "memory"); return r; }(p, v)
#define ORDERED_LOAD(p, order, scope) KI_READ(KI_BEFORE_##order(scope) "ld." KI_ORDER_##order("acquire.") scope ".u32 %0, [%1];", p, 0)
#define ORDERED_ADD(p, v, order, scope) KI_READ(KI_BEFORE_##order(scope) "atom." KI_ORDER_##order("acq_rel.") scope ".add.u32 %0, [%1], %2;", p, v)
#define ORDERED_STORE(p, v, order, scope) asm volatile(KI_BEFORE_##order(scope) "st." KI_ORDER_##order("release.") scope ".u32 [%0], %1;" :: "l"(p), "r"(v) : "memory")
#define FENCE(order, scope) asm volatile(KI_BEFORE_##order(scope) "fence.acq_rel." scope ";" ::: "memory")
#define SUB_GROUP_ID() (ki_item() / 32)
#define SUB_GROUP_LANE() (ki_item() % 32)
#define SUB_GROUP_SIZE() ki_lanes()
#define MAX_SUB_GROUP_SIZE() 32u
#define NUM_SUB_GROUPS() ((ki_items() + 31) / 32)
#define SUB_GROUP_BARRIER() __syncwarp(ki_mask())
#define SUB_GROUP_ANY(truth) (__any_sync(ki_mask(), truth) != 0)
#define SUB_GROUP_ALL(truth) (__all_sync(ki_mask(), truth) != 0)
#define SUB_GROUP_BALLOT(truth) ((u64)__ballot_sync(ki_mask(), truth))
#define SUB_GROUP_SUM(v) ki_reduce(ki_sum(), v)
#define SUB_GROUP_MIN(v) ki_reduce(ki_min(), v)
#define SUB_GROUP_MAX(v) ki_reduce(ki_max(), v)
#define SUB_GROUP_SCAN(v) ki_scan(ki_sum(), v)
#define SUB_GROUP_EXCLUSIVE_SCAN(v) ki_exclusive_scan(v)
#define SHUFFLE(v, lane) __shfl_sync(ki_mask(), v, lane)
#define SHUFFLE_XOR(v, mask) __shfl_xor_sync(ki_mask(), v, mask)
#define SHUFFLE_DOWN(v, offset) __shfl_down_sync(ki_mask(), v, offset)
#define SHUFFLE_UP(v, offset) __shfl_up_sync(ki_mask(), v, offset)
#define GROUP_SUM(v) ki_group_reduce(ki_sum(), v)
#define GROUP_MIN(v) ki_group_reduce(ki_min(), v)
#define GROUP_MAX(v) ki_group_reduce(ki_max(), v)
#define PRINT printf
