// The cost of a launch itself.
// run: --groups 1 --group-size 64 --arg out=zeros:64
kernel void tiny(global int *out) {
    out[get_global_id(0)] = 1;
}
