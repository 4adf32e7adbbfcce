// about: Each item gives a group call a size of its own.
// run: --groups 1 --group-size 2 --arg a=iota:4 --arg c=zeros:4
// expect: collective-divergence
#include <ki_built_ins.h>

kernel void size_from_the_item(global const float *a, global float *c) {
    ki_work_group_matmul(0, 1 + get_local_id(0), 2, 2, a, 2, a, 2, c, 2);
}
