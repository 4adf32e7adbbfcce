// about: Items fill a tile and copy it out at once; the copy is no barrier.
// run: --group-size 4 --arg out=zeros:4
// expect: data-race

kernel void copy_source_without_barrier(global int *out) {
    local int tile[4];
    tile[get_local_id(0)] = 1; //~
    event_t copied = async_work_group_copy(out, tile, 4, 0); //~
    wait_group_events(1, &copied);
}
