// about: Work-group collectives in two dimensions, with masked padding in the second column of groups.
// run: --ndrange 3,2 --group-size 2,2 --arg out=zeros:6
// result: out=8,0,3,1,8,0,3,1,7,0,5,0,8,1,3,1,8,4,3,1,7,2,5,0

kernel void work_group_functions(global int4 *out) {
    int i = get_global_id(1) * 3 + get_global_id(0);
    out[i] = (int4)(work_group_reduce_add(i), work_group_scan_exclusive_add(i), work_group_broadcast(i, 0, 1), work_group_any(i == 4));
}
