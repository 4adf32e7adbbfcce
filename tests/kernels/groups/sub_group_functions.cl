// about: The core sub-group functions and queries, with a last sub-group of two items.
// run: --groups 1 --group-size 6 --sub-group-size 4 --arg out=zeros:6
// result: out=6,0,2147483647,1,4,2,1,0,6,1,0,1,4,2,1,0,6,3,-1,1,4,2,1,0,6,6,-2,1,4,2,1,0,9,4,2147483647,5,2,2,0,1,9,9,-4,5,2,2,0,1

kernel void sub_group_functions(global int8 *out) {
    int i = get_local_id(0);
    out[i] = (int8)(sub_group_reduce_add(i), sub_group_scan_inclusive_add((float)i), sub_group_scan_exclusive_min(-i),
                    sub_group_broadcast((long)i, 1), get_sub_group_size(), get_num_sub_groups(), sub_group_all(i < 5),
                    sub_group_any(i == 5));
}
