// about: Each half skips one of two iterations, so the count of barriers agrees and the iterations do not.
// run: --groups 3 --group-size 8
// expect: barrier-divergence

kernel void continue_skips_barrier(void) {
    int i = 0;
    while (i++ < 2) {
        if ((get_local_id(0) < 4) == (i == 1)) continue;
        barrier(CLK_LOCAL_MEM_FENCE); //~
    }
}
