// run: --groups 3 --group-size 8 --arg in=iota:24 --arg sums=zeros:3
int add(int a, int b) {
    return a + b;
}

void fold(local int *partial, int lid, int stride) {
    if (lid < stride)
        partial[lid] = add(partial[lid], partial[lid + stride]);
}

kernel void reduce(global const int *in, global int *sums) {
    local int partial[8];
    int lid = get_local_id(0);
    partial[lid] = in[get_global_id(0)];
    for (int stride = 4; stride > 0; stride /= 2) {
        barrier(CLK_LOCAL_MEM_FENCE);
        fold(partial, lid, stride);
    }
    if (lid == 0) {
        sums[get_group_id(0)] = partial[0];
        printf("sum %d\n", partial[0]);
    }
}
