// about: The result does not depend on the group.
// run: --groups 2 --group-size 1 --arg a=iota:8 --arg c=zeros:4
// expect: data-race
#include <ki_built_ins.h>

kernel void every_group_writes_the_result(global const int *a, global int *c) {
    ki_matmul(0, 2, 2, 2, a + 4 * get_group_id(0), 2, a, 2, c, 2);
}
