// about: An item polls two flags in turn, which a lane of its own sub-group sets after the loop.
// run: --group-size 2 --arg flags=0,0
// expect: no-forward-progress
kernel void k(global int *flags) {
    if (get_local_id(0) == 0)
        while (atomic_or(flags, 0) + atomic_or(flags + 1, 0) == 0) {} //~
    if (get_local_id(0) == 1) atomic_xchg(flags + 1, 1);
}
