// about: The winner of a lock leaves the loop while the others spin, so it must get a turn.
// run: --groups 3 --group-size 70 --arg lock=0 --arg total=0
// expect: no-forward-progress
// result: total=21945

kernel void lock_released_after_its_loop(global int *lock, volatile global int *total) {
    local int entered;
    int id = get_global_id(0);
    if (get_local_id(0) == 0) entered = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    while (atomic_cmpxchg(lock, 0, 1) != 0) {}
    atomic_work_item_fence(CLK_GLOBAL_MEM_FENCE | CLK_LOCAL_MEM_FENCE, memory_order_acq_rel, memory_scope_device);
    *total += id;
    entered++;
    atomic_work_item_fence(CLK_GLOBAL_MEM_FENCE | CLK_LOCAL_MEM_FENCE, memory_order_acq_rel, memory_scope_device);
    atomic_xchg(lock, 0);
    barrier(CLK_LOCAL_MEM_FENCE);
    if (entered != 70) printf("%d entered\n", entered);
}
