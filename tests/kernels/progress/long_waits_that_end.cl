// about: Items wait for one that works for long, give up after many tries, and count in memory. None is stuck.
// run: --group-size 4 --arg flags=zeros:3 --arg out=zeros:4
// expect: clean
// result: out=1,1,1,1

kernel void long_waits_that_end(global int *flags, global int *out) {
    int lid = get_local_id(0);
    uint state = 1;
    if (lid == 0) {
        for (int i = 0; i < 300000; i++)
            state = state * 5 + 1;
        atomic_xchg(&flags[0], state | 1);
    } else if (lid == 1) {
        while (atomic_or(&flags[0], 0) == 0) {}
    } else if (lid == 2) {
        while (atomic_or(&flags[1], 0) == 0 && (state = (state * 5 + 1) % 4096) != 1) {}
    } else {
        while (flags[2] < 200000)
            flags[2]++;
    }
    out[lid] = 1;
}
