// about: A product overwrites its own factor.
// run: --groups 1 --group-size 1 --arg a=iota:4
// expect: aliased-tensors
#include <ki_built_ins.h>

kernel void square_in_place(global float *a) {
    ki_matmul(0, 2, 2, 2, a, 2, a, 2, a, 2);
}
