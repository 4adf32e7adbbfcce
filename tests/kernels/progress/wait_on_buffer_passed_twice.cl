// about: The flag that an item waits for is in a buffer that is passed twice, and the wrong element is set.
// run: --group-size 2 --sub-group-size 1 --arg flags=0,0 --arg same=alias:flags
// expect: deadlock
kernel void k(global int *flags, global int *same) {
    if (get_local_id(0) == 1) atomic_xchg(same + 1, 1);
    else while (atomic_or(flags, 0) == 0) {} //~
}
