// run: --group-size 4 --arg in=iota:8 --arg stride=0
// expect: invalid-copy, unfinished-copy
kernel void k(global const int *in, int stride) {
    local int tile[4];
    event_t none = 0;
    async_work_group_strided_copy(tile, in, 4, stride, 0); //~
    wait_group_events(1, &none);
}
