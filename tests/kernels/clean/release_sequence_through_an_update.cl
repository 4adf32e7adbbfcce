// about: The first group's release still counts after the second's update, and its own relaxed store after that.
// run: --groups 3 --group-size 1 --arg ticket=0 --arg flag=0 --arg data=0,0 --suppress no-forward-progress
// expect: clean
// result: data=7,7
void await(global atomic_int *flag, int value) {
    while (atomic_load_explicit(flag, memory_order_relaxed) != value) {}
}

kernel void k(global atomic_int *ticket, global atomic_int *flag, global int *data) {
    int role = atomic_fetch_add_explicit(ticket, 1, memory_order_relaxed);
    if (role == 0) {
        data[0] = 7;
        atomic_store_explicit(flag, 1, memory_order_release);
        await(flag, 2);
        atomic_store_explicit(flag, 3, memory_order_relaxed);
    } else if (role == 1) {
        await(flag, 1);
        atomic_fetch_add_explicit(flag, 1, memory_order_release);
    } else {
        await(flag, 3);
        atomic_load_explicit(flag, memory_order_acquire);
        data[1] = data[0];
    }
}
