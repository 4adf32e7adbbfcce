// about: A slot that nothing wrote is only copied, but into a buffer that the host looks at.
// run: --group-size 4 --arg out=zeros:4 --print out
// expect: uninitialized-read

kernel void tile_copied_to_a_result(global int *out) {
    local int tile[5];
    int lid = get_local_id(0);
    tile[lid] = lid;
    barrier(CLK_LOCAL_MEM_FENCE);
    out[lid] = tile[lid + 1]; //~
}
