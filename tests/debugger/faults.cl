// run: --groups 1000 --group-size 4 --arg data=iota:3999 --arg bad=500
kernel void faults(global int *data, int bad) {
    local int shared;
    int gid = get_global_id(0), group = get_group_id(0);
    int value = data[gid];
    if (group == bad)
        shared = value;
    int maybe;
    if (group != bad + 1)
        maybe = 1;
    if (maybe)
        value++;
    switch (group == bad + 2 ? get_local_id(0) : 0) {
    case 3: return;
    default: barrier(CLK_LOCAL_MEM_FENCE);
    }
}
