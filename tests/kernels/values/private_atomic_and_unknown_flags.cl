// about: An atomic is given private memory through a generic pointer, and a fence flags that do not exist.
// run: --group-size 1 --arg out=0 --arg flags=8
// expect: invalid-argument
kernel void k(global int *out, uint flags) {
    int own = 0;
    *out = atomic_fetch_add((atomic_int *)&own, 1); //~
    mem_fence(flags); //~
}
