// about: Each of two items holds one lock and waits for the other's.
// run: --groups 3 --group-size 2
// expect: deadlock

void take(local atomic_int *lock) {
    for (int expected = 0; !atomic_compare_exchange_weak(lock, &expected, 1);) //~
        expected = 0;
}

kernel void locks_taken_in_opposite_orders(void) {
    local atomic_int locks[2];
    int lid = get_local_id(0);
    atomic_init(&locks[lid], 0);
    barrier(CLK_LOCAL_MEM_FENCE);
    take(&locks[lid]);
    barrier(CLK_LOCAL_MEM_FENCE);
    take(&locks[1 - lid]);
    atomic_store(&locks[0], 0);
    atomic_store(&locks[1], 0);
}
