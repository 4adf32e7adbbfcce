// about: The next tile is copied while this one is used; events are kept in an array and chained.
// run: --group-size 4 --arg in=iota:16 --arg out=zeros:4 --arg count=4
// expect: clean
// result: out=36,32,28,24

kernel void double_buffered_copies(global const int *in, global int *out, int count) {
    local int tiles[2][4];
    event_t events[2];
    events[0] = async_work_group_copy(tiles[0], in, 4, 0);
    int sum = 0;
    for (int t = 0; t < count; t++) {
        if (t + 1 < count) {
            event_t half_way = async_work_group_copy(tiles[(t + 1) % 2], in + 4 * t + 4, 2, 0);
            events[(t + 1) % 2] = async_work_group_copy(tiles[(t + 1) % 2] + 2, in + 4 * t + 6, 2, half_way);
        }
        wait_group_events(count > 0, &events[t % 2]);
        sum += tiles[t % 2][3 - get_local_id(0)];
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    out[get_local_id(0)] = sum;
}
