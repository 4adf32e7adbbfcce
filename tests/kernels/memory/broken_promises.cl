// The accesses are reported, and made.
// run: --group-size 2 --arg in=1,2 --buffer in=read-only --arg out=10,20 --buffer out=write-only
// expect: read-only-write, write-only-read
// result: out=11,22
// result: in=2,3
kernel void k(global int *in, global int *out) {
    int i = get_global_id(0);
    out[i] += atomic_inc(in + i); //~
}
