// about: Two copies are under way, and a barrier and a wait for the first do not finish the second.
// run: --group-size 4 --arg in=iota:8 --arg out=zeros:4
// expect: data-race

kernel void wait_for_the_other_copy(global const int *in, global int *out) {
    local int tiles[2][4];
    event_t first = async_work_group_copy(tiles[0], in, 4, 0);
    event_t second = async_work_group_copy(tiles[1], in + 4, 4, 0); //~
    wait_group_events(1, &first);
    barrier(CLK_LOCAL_MEM_FENCE);
    out[get_local_id(0)] = tiles[0][3] + tiles[1][get_local_id(0)]; //~
    wait_group_events(1, &second);
}
