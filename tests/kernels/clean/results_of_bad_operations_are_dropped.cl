// about: A sum by shuffles reads past the last lane, and a vector division meets a zero; neither result is used.
// run: --group-size 8 --sub-group-size 8 --arg divisors=2,0 --arg out=zeros:3
// expect: clean
// result: out=28,3,0

kernel void results_of_bad_operations_are_dropped(global const int2 *divisors, global int *out) {
    int sum = get_local_id(0);
    for (uint gap = 4; gap > 0; gap /= 2)
        sum += sub_group_shuffle_down(sum, gap);
    if (get_local_id(0) == 0) {
        out[0] = sum;
        vstore2(*divisors != 0 ? 6 / *divisors : 0, 0, out + 1);
    }
}
