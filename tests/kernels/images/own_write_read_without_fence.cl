// about: An item reads the texel that it has written, the second time without a fence.
// run: --group-size 1 --arg image=image:r:float:2x1 --arg out=0,0
// expect: data-race
kernel void k(read_write image2d_t image, global float *out) {
    write_imagef(image, (int2)(0, 0), 1.0f);
    atomic_work_item_fence(CLK_IMAGE_MEM_FENCE, memory_order_acq_rel, memory_scope_work_item);
    out[0] = read_imagef(image, (int2)(0, 0)).x;
    write_imagef(image, (int2)(1, 0), 1.0f); //~
    out[1] = read_imagef(image, (int2)(1, 0)).x; //~
}
