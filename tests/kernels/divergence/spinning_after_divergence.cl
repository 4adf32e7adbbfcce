// about: One item left and one spins on a flag that the waiting items would set; the report must not wait for it.
// run: --groups 1 --group-size 4 --arg flag=0
// expect: barrier-divergence

kernel void spinning_after_divergence(global int *flag) {
    int lid = get_local_id(0);
    if (lid == 3) return;
    if (lid == 0)
        while (atomic_or(flag, 0) == 0) {}
    barrier(CLK_GLOBAL_MEM_FENCE); //~
    atomic_xchg(flag, 1);
}
