// about: Trip counts differ, but the barrier lies only in the iterations that all items share.
// run: --groups 1 --group-size 1024 --arg out=zeros:1
// expect: clean
// result: out=3583

kernel void barrier_in_shared_iterations_only(global int *out) {
    int steps = 0;
    for (int i = 0; i < 2 + get_local_id(0) % 4; i++) {
        if (i < 2) barrier(CLK_LOCAL_MEM_FENCE);
        steps++;
    }
    atomic_add(out, steps - (get_local_id(0) == 0));
}
