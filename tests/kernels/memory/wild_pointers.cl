// about: Null, invented and far-flung pointers; reads give zero and writes are dropped.
// run: --groups 1 --group-size 2 --arg out=7,7 --arg address=140737488351232 --arg far=-4611686018427387904
// expect: out-of-bounds
// result: out=0,0

kernel void wild_pointers(global int *out, ulong address, long far) {
    global int *null = 0;
    *(global int *)address = 1; //~
    atomic_inc(null + 1);
    out[far / 4] = 1;
    out[get_global_id(0)] = *null;
}
