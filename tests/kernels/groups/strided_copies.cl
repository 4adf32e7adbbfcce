// about: Strided async copies in both directions, of more elements than there are items that run.
// run: --ndrange 3 --group-size 4 --arg in=iota:10 --arg out=zeros:15
// result: out=0,1,0,0,0,0,4,5,0,0,0,0,8,9,0,0,0,0,12,13,0,0,0,0,16,17,0,0,0,0

kernel void strided_copies(global const short2 *in, global short2 *out) {
    local short2 tile[5];
    event_t copied = async_work_group_strided_copy(tile, in, 5, 2, 0);
    wait_group_events(1, &copied);
    copied = async_work_group_strided_copy(out, tile, 5, 3, 0);
    wait_group_events(1, &copied);
}
