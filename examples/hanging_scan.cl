// A prefix sum that hangs on many GPUs. docs/debugging.md finds out why.
// run: --groups 2 --group-size 16 --arg data=fill:1:32 --print data
// expect: barrier-divergence
kernel void scan(global int *data) {
    local int tile[16];
    int lid = get_local_id(0);
    tile[lid] = data[get_global_id(0)];
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int offset = 1; offset <= lid; offset *= 2) {
        int left = tile[lid - offset];
        barrier(CLK_LOCAL_MEM_FENCE); //~
        tile[lid] += left;
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    data[get_global_id(0)] = tile[lid];
}
