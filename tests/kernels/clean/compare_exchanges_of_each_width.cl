// about: Loops of C11 compare-exchanges on an int, a long and a float; a shared expected value is only read on success.
// run: --group-size 4 --arg narrow=0,5 --arg wide=0 --arg real=0
// expect: clean
// result: narrow=4,5
// result: wide=17179869184
// result: real=2

kernel void compare_exchanges_of_each_width(global atomic_int *narrow, global atomic_long *wide, global atomic_float *real) {
    local int five;
    if (get_local_id(0) == 0)
        five = 5;
    barrier(CLK_LOCAL_MEM_FENCE);
    atomic_compare_exchange_strong(narrow + 1, &five, 5);
    for (int old = 0; !atomic_compare_exchange_weak(narrow, &old, old + 1);) {}
    for (long old = 0; !atomic_compare_exchange_strong(wide, &old, old + (1L << 32));) {}
    for (float old = 0; !atomic_compare_exchange_weak_explicit(real, &old, old + 0.5f, memory_order_relaxed, memory_order_relaxed);) {}
}
