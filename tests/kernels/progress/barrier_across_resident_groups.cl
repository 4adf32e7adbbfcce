// about: Twelve groups meet three times at a counter. That finishes, but only where they can all run at once.
// run: --groups 12 --group-size 4 --arg arrived=0 --arg data=zeros:48
// expect: no-forward-progress
// result: data=fill:3:48

kernel void barrier_across_resident_groups(global atomic_int *arrived, global int *data) {
    for (int round = 1; round <= 3; round++) {
        data[(get_global_id(0) + 5 * round) % 48]++;
        barrier(CLK_GLOBAL_MEM_FENCE);
        if (get_local_id(0) == 0) {
            atomic_fetch_add(arrived, 1);
            while (atomic_load(arrived) < 12 * round) {}
        }
        barrier(CLK_GLOBAL_MEM_FENCE);
    }
}
