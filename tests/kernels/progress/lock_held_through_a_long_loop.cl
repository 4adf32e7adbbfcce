// about: The holder's turn ends inside the lock, so the others spin. In lock step they would have waited for it.
// run: --group-size 4 --arg lock=0 --arg out=0
// expect: clean
// result: out=4

kernel void k(global atomic_int *lock, global uint *out) {
    for (bool is_done = false; !is_done;) {
        while (atomic_load_explicit(lock, memory_order_relaxed) != 0) {}
        if (atomic_exchange(lock, 1) == 0) {
            uint state = 1;
            for (int i = 0; i < 100000; i++) state = state * 5 + 2;
            *out += state & 1;
            atomic_store(lock, 0);
            is_done = true;
        }
    }
}
