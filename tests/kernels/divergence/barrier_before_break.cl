// about: Every item passes the barrier once, just before it breaks, but in different iterations.
// run: --groups 1 --group-size 4
// expect: barrier-divergence

kernel void barrier_before_break(void) {
    for (int i = 0;; i++) {
        if (i == get_local_id(0) % 2) {
            barrier(CLK_LOCAL_MEM_FENCE); //~
            break;
        }
    }
}
