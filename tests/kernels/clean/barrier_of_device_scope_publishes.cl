// about: A barrier with device scope is also a fence, so a relaxed flag passes the group's data on.
// run: --groups 2 --group-size 4 --arg data=uninit:4 --arg flag=0 --arg out=zeros:4 --suppress no-forward-progress
// expect: clean
// result: out=3,2,1,0

kernel void barrier_of_device_scope_publishes(global int *data, global int *flag, global int *out) {
    int lid = get_local_id(0);
    if (get_group_id(0) == 0)
        data[lid] = lid;
    else if (lid == 0)
        while (atomic_or(flag, 0) == 0) {}
    work_group_barrier(CLK_GLOBAL_MEM_FENCE, memory_scope_device);
    if (get_group_id(0) == 1)
        out[lid] = data[3 - lid];
    else if (lid == 0)
        atomic_xchg(flag, 1);
}
