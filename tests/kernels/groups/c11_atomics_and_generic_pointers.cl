// about: C11 atomics through generic pointers, and the functions that tell where such a pointer leads.
// run: --groups 2 --group-size 3 --arg counts=0,0,9,0 --arg spaces=zeros:3
// result: counts=15,12,0,6
// result: spaces=1,2,4

int space_of(int *pointer) { return (to_global(pointer) != 0) + 2 * (to_local(pointer) != 0) + 4 * (to_private(pointer) != 0); }

kernel void c11_atomics_and_generic_pointers(global atomic_uint *counts, global int *spaces) {
    local int shared;
    int own, lid = get_local_id(0);
    atomic_fetch_add(&counts[0], get_global_id(0));
    uint seen = atomic_load_explicit(&counts[1], memory_order_relaxed, memory_scope_device);
    while (!atomic_compare_exchange_weak(&counts[1], &seen, seen + 2)) {}
    atomic_fetch_min_explicit(&counts[2], get_global_id(0), memory_order_relaxed);
    atomic_work_item_fence(CLK_GLOBAL_MEM_FENCE, memory_order_seq_cst, memory_scope_device);
    atomic_store(&counts[3], get_global_size(0));
    if (get_group_id(0) == 0) spaces[lid] = space_of(lid == 0 ? (int *)spaces : lid == 1 ? (int *)&shared : (int *)&own);
}
