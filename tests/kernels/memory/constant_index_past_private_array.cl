// about: An optimiser would delete these accesses, since their indices are known to be wrong.
// run: --groups 1 --group-size 2 --arg out=zeros:2
// expect: out-of-bounds

kernel void constant_index_past_private_array(global int *out) {
    int values[4] = {1, 2, 3, 4};
    int last = 4;
    values[last] = 5; //~
    int unused = out[last];
    int scalar = 1;
    out[get_global_id(0)] = (&scalar)[last - 5];
}
