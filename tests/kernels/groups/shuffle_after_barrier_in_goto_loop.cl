// about: Items enter a loop at two places. Once they have met at a barrier, they all take part in a shuffle.
// run: --group-size 4 --arg out=zeros:4
// expect: clean
// result: out = 1,0,3,2
kernel void k(global uint *out) {
    const uint lid = get_local_id(0);
    uint laps = lid;
    if (lid % 2) goto second;
first:
    if (laps == 0) {
        barrier(CLK_LOCAL_MEM_FENCE);
        out[lid] = sub_group_shuffle_xor(lid, 1);
        if (out[lid] < 4) return;
    }
second:
    laps = sub_sat(laps, 1u);
    goto first;
}
