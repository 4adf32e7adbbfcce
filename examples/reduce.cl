// Sums each group's part of `in` with a tree in local memory.
// run: --groups 4 --group-size 64 --arg sums=zeros:4 --arg in=iota:250 --arg n=250 --print sums
// result: sums=2016,6112,10208,12789

kernel void reduce(global int *sums, global const int *in, int n) {
    local int partial[64];
    int lid = get_local_id(0);
    int gid = get_global_id(0);
    // Items past the end stay in the kernel: every item must reach every barrier.
    partial[lid] = gid < n ? in[gid] : 0;
    for (int stride = get_local_size(0) / 2; stride > 0; stride /= 2) {
        barrier(CLK_LOCAL_MEM_FENCE);
        if (lid < stride)
            partial[lid] += partial[lid + stride];
    }
    if (lid == 0)
        sums[get_group_id(0)] = partial[0];
}
