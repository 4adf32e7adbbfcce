#ifdef cl_khr_fp16
#pragma OPENCL EXTENSION cl_khr_fp16 : enable
#endif
#ifdef cl_khr_fp64
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#endif
#ifdef cl_khr_int64_extended_atomics
#pragma OPENCL EXTENSION cl_khr_int64_base_atomics : enable
#pragma OPENCL EXTENSION cl_khr_int64_extended_atomics : enable
#endif
#pragma OPENCL EXTENSION cl_khr_global_int32_base_atomics : enable
#pragma OPENCL EXTENSION cl_khr_global_int32_extended_atomics : enable
#pragma OPENCL EXTENSION cl_khr_local_int32_base_atomics : enable
#pragma OPENCL EXTENSION cl_khr_local_int32_extended_atomics : enable
#define i8 char
#define u8 uchar
#define i16 short
#define u16 ushort
#define i32 int
#define u32 uint
#define i64 long
#define u64 ulong
#define f16 half
#define f32 float
#define f64 double
#define KERNEL kernel void
#define FUNCTION static
#define GLOBAL global
#define LOCAL local
#define LOCAL_ARRAY(type, name, count) local type name[count]
#define LOCAL_PARAMETER(type, name) local type *name
#define BIND_LOCAL(type, name) (void)0
#define GLOBAL_ID(d) ((uint)get_global_id(d))
#define LOCAL_ID(d) ((uint)get_local_id(d))
#define GROUP_ID(d) ((uint)get_group_id(d))
#define GLOBAL_SIZE(d) ((uint)get_global_size(d))
#define LOCAL_SIZE(d) ((uint)get_local_size(d))
#define NUM_GROUPS(d) ((uint)get_num_groups(d))
#define BARRIER() barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE)
#define ATOMIC_ADD(p, v) atom_add(p, v)
#define ATOMIC_SUB(p, v) atom_sub(p, v)
#define ATOMIC_MIN(p, v) atom_min(p, v)
#define ATOMIC_MAX(p, v) atom_max(p, v)
#define ATOMIC_AND(p, v) atom_and(p, v)
#define ATOMIC_OR(p, v) atom_or(p, v)
#define ATOMIC_XOR(p, v) atom_xor(p, v)
#define ATOMIC_EXCHANGE(p, v) atom_xchg(p, v)
#define ATOMIC_CAS(p, expected, v) atom_cmpxchg(p, expected, v)
#define RELAXED memory_order_relaxed
#define ACQUIRE memory_order_acquire
#define RELEASE memory_order_release
#define ACQ_REL memory_order_acq_rel
#define SEQ_CST memory_order_seq_cst
#define SCOPE_GROUP memory_scope_work_group
#define SCOPE_DEVICE memory_scope_device
#define ATOMIC_U32 atomic_uint
#define ORDERED_LOAD(p, order, scope) atomic_load_explicit(p, order, scope)
#define ORDERED_STORE(p, v, order, scope) atomic_store_explicit(p, v, order, scope)
#define ORDERED_ADD(p, v, order, scope) atomic_fetch_add_explicit(p, v, order, scope)
#define FENCE(order, scope) atomic_work_item_fence(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE, order, scope)
#define SUB_GROUP_ID() get_sub_group_id()
#define SUB_GROUP_LANE() get_sub_group_local_id()
#define SUB_GROUP_SIZE() get_sub_group_size()
#define MAX_SUB_GROUP_SIZE() get_max_sub_group_size()
#define NUM_SUB_GROUPS() get_num_sub_groups()
#define SUB_GROUP_BARRIER() sub_group_barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE)
#define SUB_GROUP_ANY(truth) (sub_group_any(truth) != 0)
#define SUB_GROUP_ALL(truth) (sub_group_all(truth) != 0)
#define SUB_GROUP_BALLOT(truth) as_ulong(sub_group_ballot(truth).xy)
#define SUB_GROUP_SUM(v) sub_group_reduce_add(v)
#define SUB_GROUP_MIN(v) sub_group_reduce_min(v)
#define SUB_GROUP_MAX(v) sub_group_reduce_max(v)
#define SUB_GROUP_SCAN(v) sub_group_scan_inclusive_add(v)
#define SUB_GROUP_EXCLUSIVE_SCAN(v) sub_group_scan_exclusive_add(v)
#define SHUFFLE(v, lane) sub_group_shuffle(v, lane)
#define SHUFFLE_XOR(v, mask) sub_group_shuffle_xor(v, mask)
#ifdef cl_khr_subgroup_shuffle_relative
#define SHUFFLE_DOWN(v, offset) sub_group_shuffle_down(v, offset)
#define SHUFFLE_UP(v, offset) sub_group_shuffle_up(v, offset)
#else
#define SHUFFLE_DOWN(v, offset) SHUFFLE(v, (SUB_GROUP_LANE() + (offset)) % SUB_GROUP_SIZE())
#define SHUFFLE_UP(v, offset) SHUFFLE(v, (SUB_GROUP_LANE() - (offset)) % SUB_GROUP_SIZE())
#endif
#define GROUP_SUM(v) work_group_reduce_add(v)
#define GROUP_MIN(v) work_group_reduce_min(v)
#define GROUP_MAX(v) work_group_reduce_max(v)
#define PRINT printf
