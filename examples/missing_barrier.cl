// Reverses each group's part of a buffer, but reads the tile before the others have written it.
// run: --groups 2 --group-size 8 --arg data=iota:16
// expect: data-race

kernel void missing_barrier(global int *data) {
    local int tile[8];
    int lid = get_local_id(0);
    tile[lid] = data[get_global_id(0)]; //~
    data[get_global_id(0)] = tile[7 - lid];
}
