// Each group multiplies its batch into local memory, and applies a leaky ReLU on the way out.
// run: --groups 2 --group-size 4 --arg x=1,2,3,-4,-5,-6,1,0,0,0,1,0 --arg weights=1,2,3,-4,-5,-6 --arg out=zeros:8
// result: out=14,-16,-16,77,1,-2,2,-2.5
#include <ki_built_ins.h>

kernel void fused_layer(global const float *x, global const float *weights, global float *out) {
    local float product[2 * 2];
    const size_t batch = get_group_id(0);
    ki_work_group_matmul(KI_TRANS_B, 2, 2, 3, x + batch * 6, 3, weights, 3, product, 2);
    ki_work_group_leaky_relu(4, 0.5f, product, out + batch * 4);
}
