// about: The usual float addition reads its first guess plainly, which races with the other items' exchanges.
// run: --group-size 4 --arg sum=0
// expect: data-race
// result: sum=4

kernel void k(volatile global float *sum) {
    uint seen = as_uint(*sum); //~
    for (uint expected = ~seen; seen != expected;) {
        expected = seen;
        seen = atomic_cmpxchg((volatile global uint *)sum, expected, as_uint(as_float(expected) + 1));
    }
}
