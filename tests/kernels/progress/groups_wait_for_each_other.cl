// about: Each group raises its flag only after it has seen the other's.
// run: --groups 2 --group-size 1 --arg flags=zeros:2
// expect: deadlock

kernel void groups_wait_for_each_other(global atomic_int *flags) {
    int group = get_group_id(0);
    while (atomic_load(&flags[1 - group]) == 0) {} //~
    atomic_store(&flags[group], 1);
}
