// about: A sum of signed vectors overflows in one component. An unsigned one wraps.
// run: --group-size 1 --arg a=1,2147483647 --arg b=1,4294967295
// expect: signed-overflow
kernel void k(global int2 *a, global uint2 *b) {
    *b = *b + *b;
    *a = *a + (int2)(1, 1); //~
}
