// A tile without room for its halo: the last item reads past it.
// run: --groups 2 --group-size 8 --arg out=zeros:16 --arg in=iota:16
// expect: out-of-bounds

kernel void forward_difference(global float *out, global const float *in) {
    local float tile[8];
    int lid = get_local_id(0);
    tile[lid] = in[get_global_id(0)];
    barrier(CLK_LOCAL_MEM_FENCE);
    out[get_global_id(0)] = tile[lid + 1] - tile[lid];
}
