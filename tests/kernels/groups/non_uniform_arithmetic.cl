// about: Reductions and scans over the active items, clusters, rotation, and narrow types. Item 2 stays out.
// run: --group-size 8 --sub-group-size 8 --arg out=zeros:64
// expect: clean
// result: out=13440,1,127,7,1,0,2,-4, 13440,1,-1,7,1,0,3,-3, 0,0,0,0,0,0,4,-2, 13440,2,-2,7,1,1,1,-1, 13440,8,-4,26,1,1,6,0, 13440,40,-5,26,0,1,7,1, 13440,240,-6,26,0,0,8,2, 13440,1680,-7,26,0,0,5,3

kernel void k(global int *out) {
    const int lane = get_sub_group_local_id();
    const int n = lane + 1;
    out += 8 * lane;
    if (lane != 2) {
        out[0] = sub_group_non_uniform_reduce_mul(n);
        out[1] = sub_group_non_uniform_scan_exclusive_mul((float)n);
        out[2] = sub_group_non_uniform_scan_exclusive_min((char)-n);
        out[3] = sub_group_clustered_reduce_add(n, 4);
        out[4] = sub_group_non_uniform_scan_inclusive_logical_and(n - 6) != 0;
        out[5] = sub_group_non_uniform_scan_inclusive_logical_xor(lane % 3 == 0 && lane > 0) != 0;
    }
    out[6] = sub_group_shuffle(n, (lane & 4) + (lane + 1) % 4);
    out[7] = sub_group_scan_inclusive_max((short)(lane - 4));
}
