// about: Loops that outlast a turn; the items still meet at the barrier with their own values.
// run: --groups 1 --group-size 4 --arg out=zeros:4
// result: out=210003,140002,70001,0

kernel void long_divergent_loop_then_barrier(global int *out) {
    local int counts[4];
    int lid = get_local_id(0), count = lid;
    for (int i = 0; i < 70000 * lid; i++) count++;
    counts[lid] = count;
    barrier(CLK_LOCAL_MEM_FENCE);
    out[lid] = counts[3 - lid];
}
