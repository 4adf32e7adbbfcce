// about: Only the last item's factor is too wide for mad24.
// run: --group-size 4 --arg rows=-8388608,0,8388607,8388608 --arg out=zeros:4
// expect: signed-overflow
kernel void k(global const int *rows, global int *out) {
    int i = get_global_id(0);
    out[i] = mad24(rows[i], 2, i); //~
}
