// about: The last vload4 starts inside the buffer; a float4 through a cast pointer needs 16-byte alignment.
// run: --groups 1 --group-size 3 --arg out=zeros:3 --arg in=iota:10
// expect: out-of-bounds, misaligned-access

kernel void vector_runs_past_the_end(global float4 *out, global const float *in) {
    int id = get_global_id(0);
    out[id] = vload4(id, in); //~
    out[id] += *(global const float4 *)(in + id);
}
