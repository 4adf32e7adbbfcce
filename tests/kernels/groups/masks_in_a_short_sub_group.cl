// Masks span a full sub-group, even in the shorter last one.
// run: --group-size 11 --sub-group-size 8 --arg out=zeros:3
// result: out=8,7,0xf8
kernel void k(global uint *out) {
    if (get_local_id(0) != 10) return;
    out[0] = sub_group_ballot_bit_count((uint4)~0u);
    out[1] = sub_group_ballot_find_msb((uint4)~0u);
    out[2] = get_sub_group_gt_mask().x;
}
