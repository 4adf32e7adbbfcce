// The usual bounds guard is a fault in a kernel with a barrier. reduce.cl shows the fix.
// run: --groups 2 --group-size 8 --arg data=iota:13 --arg n=13
// expect: barrier-divergence

kernel void subtract_first(global int *data, int n) {
    local int first;
    int gid = get_global_id(0);
    if (gid >= n)
        return;
    if (get_local_id(0) == 0)
        first = data[gid];
    barrier(CLK_LOCAL_MEM_FENCE);
    data[gid] -= first;
}
