// about: The shuffle, ballot and vote extensions concern only the items that execute them, iteration by iteration.
// run: --groups 1 --group-size 4 --sub-group-size 4 --arg out=zeros:4 --arg rounds=zeros:4
// result: out=0,0,0,0,0,0,0,0,10,1,1,3,1,0,3,0,0,0,0,0,0,0,0,0,10,0,1,1,1,1,3,12
// result: rounds=0,14,26,34

kernel void active_items_only(global int8 *out, global int *rounds) {
    uint i = get_sub_group_local_id();
    if (i % 2 == 1) {
        uint4 odd = sub_group_ballot(1);
        out[i] = (int8)(odd.x, sub_group_elect(), sub_group_broadcast_first(i), sub_group_shuffle_xor(i, 2),
                        sub_group_non_uniform_all_equal(i % 2), sub_group_ballot_exclusive_scan(odd),
                        sub_group_ballot_find_msb(odd), get_sub_group_lt_mask().x / 7 * 12);
    }
    for (uint round = 0; round < i; round++) rounds[i] += sub_group_ballot(1).x;
}
