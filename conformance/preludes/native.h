#include <ki/atomic.hpp>
#include <ki/collective.hpp>
#include <ki/half.hpp>

using i8 = std::int8_t;
using u8 = std::uint8_t;
using i16 = std::int16_t;
using u16 = std::uint16_t;
using i32 = std::int32_t;
using u32 = std::uint32_t;
using i64 = std::int64_t;
using u64 = std::uint64_t;
using f16 = ki::half;
using f32 = float;
using f64 = double;

// <cmath> would double the time to compile.
#define KI_MATH(name) \
    template <class... T> auto name(float x, T... rest) { return __builtin_##name##f(x, rest...); } \
    template <class... T> auto name(double x, T... rest) { return __builtin_##name(x, rest...); }
KI_MATH(sqrt) KI_MATH(fma) KI_MATH(exp) KI_MATH(log) KI_MATH(sin) KI_MATH(floor) KI_MATH(ceil) KI_MATH(rint)

inline u32 ki_along(ki::dim3 sizes, u32 d) { return d == 0 ? sizes.x : d == 1 ? sizes.y : sizes.z; }
inline constexpr auto ki_sum = [](auto a, auto b) { return static_cast<decltype(a)>(a + b); };
inline constexpr auto ki_min = [](auto a, auto b) { return b < a ? b : a; };
inline constexpr auto ki_max = [](auto a, auto b) { return a < b ? b : a; };

#define KERNEL void
#define FUNCTION static
#define GLOBAL
#define LOCAL
#define LOCAL_ARRAY(type, name, count) type *const name = ki::localmemory<type, count>().data()
#define LOCAL_PARAMETER(type, name) type *name
#define BIND_LOCAL(type, name) (void)0
#define GLOBAL_ID(d) ki_along(ki::get_global_id(), d)
#define LOCAL_ID(d) ki_along(ki::get_local_id(), d)
#define GROUP_ID(d) ki_along(ki::get_group_id(), d)
#define GLOBAL_SIZE(d) ki_along(ki::get_global_size(), d)
#define LOCAL_SIZE(d) ki_along(ki::get_local_size(), d)
#define NUM_GROUPS(d) ki_along(ki::get_num_groups(), d)
#define BARRIER() ki::barrier()
#define ATOMIC_ADD(p, v) ki::atomic_add(*(p), v)
#define ATOMIC_SUB(p, v) ki::atomic_sub(*(p), v)
#define ATOMIC_MIN(p, v) ki::atomic_min(*(p), v)
#define ATOMIC_MAX(p, v) ki::atomic_max(*(p), v)
#define ATOMIC_AND(p, v) ki::atomic_and(*(p), v)
#define ATOMIC_OR(p, v) ki::atomic_or(*(p), v)
#define ATOMIC_XOR(p, v) ki::atomic_xor(*(p), v)
#define ATOMIC_EXCHANGE(p, v) ki::atomic_exchange(*(p), v)
#define ATOMIC_CAS(p, expected, v) ki::atomic_compare_exchange(*(p), expected, v)
// Every atomic of the C++ API is sequentially consistent, so no fence has anything to add.
#define ATOMIC_U32 u32
#define ORDERED_LOAD(p, order, scope) ki::atomic_load(*(p))
#define ORDERED_STORE(p, v, order, scope) ki::atomic_store(*(p), v)
#define ORDERED_ADD(p, v, order, scope) ki::atomic_add(*(p), v)
#define FENCE(order, scope) (void)0
#define SUB_GROUP_ID() ki::get_sub_group_id()
#define SUB_GROUP_LANE() ki::get_sub_group_local_id()
#define SUB_GROUP_SIZE() ki::get_sub_group_size()
#define MAX_SUB_GROUP_SIZE() ki::get_max_sub_group_size()
#define NUM_SUB_GROUPS() ki::get_num_sub_groups()
#define SUB_GROUP_BARRIER() ki::sub_group_barrier()
#define SUB_GROUP_ANY(truth) ki::sub_group_any(truth)
#define SUB_GROUP_ALL(truth) ki::sub_group_all(truth)
#define SUB_GROUP_BALLOT(truth) ki::sub_group_ballot(truth)
#define SUB_GROUP_SUM(v) ki::sub_group_reduce(ki_sum, v)
#define SUB_GROUP_MIN(v) ki::sub_group_reduce(ki_min, v)
#define SUB_GROUP_MAX(v) ki::sub_group_reduce(ki_max, v)
#define SUB_GROUP_SCAN(v) ki::sub_group_scan(ki_sum, v)
#define SUB_GROUP_EXCLUSIVE_SCAN(v) ki::sub_group_exclusive_scan(ki_sum, v, 0)
#define SHUFFLE(v, lane) ki::shfl(v, lane)
#define SHUFFLE_XOR(v, mask) ki::shfl_xor(v, mask)
#define SHUFFLE_DOWN(v, offset) ki::shfl_down(v, offset)
#define SHUFFLE_UP(v, offset) ki::shfl_up(v, offset)
#define GROUP_SUM(v) ki::groupreduce(ki_sum, v, 0, ki::reduce_by::shuffles)
#define GROUP_MIN(v) ki::groupreduce(ki_min, v, v)
#define GROUP_MAX(v) ki::groupreduce(ki_max, v, v)
#define PRINT ki_builtin_printf

template <class... Parameters> void ki_call(void (*kernel)(Parameters...), void *const *arguments) {
    [&]<std::size_t... i>(std::index_sequence<i...>) {
        kernel(*static_cast<Parameters *>(arguments[i])...);
    }(std::index_sequence_for<Parameters...>{});
}
