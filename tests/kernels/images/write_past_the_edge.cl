// run: --group-size 4,2 --arg out=image:rgba:unorm_int8:3x2
// expect: out-of-bounds
kernel void k(write_only image2d_t out) {
    write_imagef(out, (int2)(get_global_id(0), get_global_id(1)), (float4)1); //~
}
