// about: The rows of three blocks of one matrix interleave without overlapping, and padding takes no share.
// run: --global-size 3 --group-size 4 --arg m=iota:16
// result: m=0,1,2,3,4,5,6,7,8,9,-60,-76,12,13,-88,-112
#include <ki_built_ins.h>

kernel void update_of_a_block(global double *m) {
    ki_work_group_gemm(0, 2, 2, 2, -1, m + 8, 4, m + 2, 4, 1, m + 10, 4, m + 10, 4);
}
