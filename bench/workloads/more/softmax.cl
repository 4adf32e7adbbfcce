// about: a row per group; strided loops, exp, and two reductions in a helper
// run: --groups 512 --group-size 128 --arg out=zeros:524288 --arg in=random:524288 --arg width=1024
float combine(local float* partial, float own, bool is_sum) {
    int lid = get_local_id(0);
    partial[lid] = own;
    for (int stride = get_local_size(0) / 2; stride > 0; stride >>= 1) {
        barrier(CLK_LOCAL_MEM_FENCE);
        if (lid < stride)
            partial[lid] = is_sum ? partial[lid] + partial[lid + stride] : fmax(partial[lid], partial[lid + stride]);
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    return partial[0];
}

kernel void softmax(global float* out, global const float* in, int width) {
    local float largest[128], sums[128];
    int lid = get_local_id(0), size = get_local_size(0), row = get_group_id(0) * width;
    float top = -INFINITY, sum = 0;
    for (int i = lid; i < width; i += size) top = fmax(top, in[row + i]);
    top = combine(largest, top, false);
    for (int i = lid; i < width; i += size) sum += out[row + i] = exp(in[row + i] - top);
    sum = combine(sums, sum, true);
    for (int i = lid; i < width; i += size) out[row + i] /= sum;
}
