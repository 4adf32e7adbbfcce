// about: Whole groups publish through their leader, by device fences around a relaxed ticket.
// run: --groups 40 --group-size 8 --arg data=uninit:320 --arg tickets=0 --arg out=zeros:8
// expect: clean
// result: out=fill:40:8

kernel void last_group_behind_fences_and_barriers(global int *data, global int *tickets, global int *out) {
    local bool is_last;
    int lid = get_local_id(0);
    data[get_global_id(0)] = 1;
    barrier(CLK_GLOBAL_MEM_FENCE);
    if (lid == 0) {
        atomic_work_item_fence(CLK_GLOBAL_MEM_FENCE, memory_order_release, memory_scope_device);
        is_last = atomic_inc(tickets) == get_num_groups(0) - 1;
        atomic_work_item_fence(CLK_GLOBAL_MEM_FENCE, memory_order_acquire, memory_scope_device);
    }
    barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
    for (int i = 7 - lid; is_last && i < get_global_size(0); i += 8)
        out[lid] += data[i];
}
