// about: A constant table is read past its end, and written through a pointer that hides its address space.
// run: --groups 1 --group-size 4 --arg out=zeros:4
// expect: out-of-bounds, read-only-write

constant short table[3] = {1, 2, 3};

kernel void constant_table_misused(global int *out) {
    int id = get_global_id(0);
    *(global short *)(size_t)table = 0;
    out[id] = table[id]; //~
}
