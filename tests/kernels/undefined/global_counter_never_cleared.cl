// about: Atomics add to a buffer that the host did not clear.
// run: --groups 2 --group-size 4 --arg total=uninit:1
// expect: uninitialized-read

kernel void global_counter_never_cleared(global int *total) {
    atomic_inc(total); //~
}
