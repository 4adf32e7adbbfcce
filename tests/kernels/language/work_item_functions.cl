// about: The queries in the last item of a launch whose last groups are smaller.
// run: --global-size 5,7,3 --group-size 2,4,3 --arg out=zeros:8
// result: out=4,6,2,0,0,2,2,0,2,1,0,0,5,7,3,1,1,3,3,1,2,4,3,1,3,2,1,1,3,104,8,0

#define ALL(query) (ulong4)(query(0), query(1), query(two), query(two + 1))

kernel void work_item_functions(global ulong4 *out) {
    if (get_global_linear_id() != 104) return;
    uint two = get_work_dim() - 1;
    out[0] = ALL(get_global_id);
    out[1] = ALL(get_local_id);
    out[2] = ALL(get_group_id);
    out[3] = ALL(get_global_size);
    out[4] = ALL(get_local_size);
    out[5] = ALL(get_enqueued_local_size);
    out[6] = ALL(get_num_groups);
    out[7] = (ulong4)(get_work_dim(), get_global_linear_id(), get_local_linear_id(), get_global_offset(1));
}
