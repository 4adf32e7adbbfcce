// about: A sum by shuffles takes 32 lanes for granted, in a group of 24.
// run: --group-size 24 --arg out=0
// expect: undefined-shuffle

kernel void shuffle_assumes_a_full_sub_group(global int *out) {
    int sum = 1;
    for (uint gap = 16; gap > 0; gap /= 2)
        sum += sub_group_shuffle_down(sum, gap); //~
    if (get_local_id(0) == 0)
        *out = sum;
}
