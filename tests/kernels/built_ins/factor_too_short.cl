// about: The second factor has one row fewer than the call says.
// run: --groups 1 --group-size 2 --arg a=iota:6 --arg b=iota:4 --arg c=zeros:4
// expect: out-of-bounds
#include <ki_built_ins.h>

kernel void factor_too_short(global const float *a, global const float *b, global float *c) {
    ki_work_group_matmul(0, 2, 2, 3, a, 3, b, 2, c, 2);
}
