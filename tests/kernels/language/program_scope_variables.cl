// about: Variables at program scope start with their values, and may point to each other.
// run: --global-size 4 --arg out=zeros:4 --expect out=11,12,13,14
// expect: clean

global int table[4] = {1, 2, 3, 4};
global int *first = table;

kernel void k(global int *out) {
    static global int offset = 10;
    int i = get_global_id(0);
    table[i] += offset;
    out[i] = first[i];
}
