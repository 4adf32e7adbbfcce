// run: --groups 1 --group-size 1024 --arg in=random:1024
kernel void folding(global int *in) {
    int lid = get_local_id(0);
    in[lid] = lid < 12 ? lid * lid : 0;
    int steps = 0;
    for (int i = 0; i < lid; i++)
        steps++;
    if (steps % 4 != 3)
        barrier(CLK_LOCAL_MEM_FENCE);
}
