// run: --group-size 8 --arg out=zeros:16
// expect: clean
// result: out=3,1,0,0,1,3,2,2,7,5,4,4,5,7,6,6

__attribute__((intel_reqd_sub_group_size(4))) kernel void k(global int *out) {
    const int id = get_local_id(0);
    out[2 * id] = sub_group_rotate(id, -1);
    out[2 * id + 1] = sub_group_clustered_rotate(id, 1, 2);
}
