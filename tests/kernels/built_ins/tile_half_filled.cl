// about: Two items fill a tile of four.
// run: --groups 1 --group-size 2 --arg c=zeros:4
// expect: uninitialized-read
#include <ki_built_ins.h>

kernel void tile_half_filled(global float *c) {
    local float tile[4];
    tile[get_local_id(0)] = 1;
    ki_work_group_matmul(0, 2, 2, 2, tile, 2, tile, 2, c, 2);
}
