// about: An item returns with the lock. The others back off for longer and longer, and count their tries.
// run: --group-size 3 --arg lock=0 --arg tries=zeros:3
// expect: deadlock

kernel void lock_kept_by_an_early_return(global int *lock, global int *tries) {
    int lid = get_local_id(0);
    if (lid == 0)
        atomic_xchg(lock, 1);
    barrier(CLK_GLOBAL_MEM_FENCE);
    if (lid == 0)
        return;
    for (int delay = 1; atomic_cmpxchg(lock, 0, 1) != 0; delay = min(2 * delay, 256)) { //~
        tries[lid]++;
        for (int i = 0; i < delay; i++) {}
    }
    atomic_xchg(lock, 0);
}
