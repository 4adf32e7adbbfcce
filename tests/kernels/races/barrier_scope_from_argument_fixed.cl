// about: A barrier has the device's scope at run time.
// run: --groups 2 --group-size 1 --arg data=0,0 --arg ticket=0 --arg scope=2
// expect: clean
kernel void k(global int *data, global atomic_int *ticket, int scope) {
    data[get_group_id(0)] = 1;
    work_group_barrier(CLK_GLOBAL_MEM_FENCE, (memory_scope)scope);
    const bool is_last = atomic_fetch_add_explicit(ticket, 1, memory_order_relaxed) == 1;
    work_group_barrier(CLK_GLOBAL_MEM_FENCE, (memory_scope)scope);
    if (is_last) data[get_group_id(0)] += data[1 - get_group_id(0)];
}
