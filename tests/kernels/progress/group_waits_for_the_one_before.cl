// about: Each group spins until the group before it has published its sum, which may not have started.
// run: --groups 200 --group-size 4 --arg sums=zeros:200 --arg last=0
// expect: no-forward-progress
// result: last=20100

kernel void group_waits_for_the_one_before(global int *sums, global int *last) {
    int group = get_group_id(0), before = 0;
    if (get_local_id(0) != 0) return;
    while (group > 0 && (before = atomic_or(&sums[group - 1], 0)) == 0) {}
    atomic_xchg(&sums[group], before + group + 1);
    if (group == get_num_groups(0) - 1) *last = before + group + 1;
}
