// run: --group-size 1 --arg counts=image:r:signed_int32:2x1:1,2 --arg out=zeros:3
// expect: image-mismatch
constant sampler_t linear = CLK_NORMALIZED_COORDS_FALSE | CLK_ADDRESS_CLAMP | CLK_FILTER_LINEAR;
constant sampler_t repeating = CLK_NORMALIZED_COORDS_FALSE | CLK_ADDRESS_REPEAT | CLK_FILTER_NEAREST;

kernel void k(read_only image2d_t counts, global int *out) {
    out[0] = read_imagei(counts, linear, (float2)0.5f).x; //~
    out[1] = read_imagei(counts, repeating, (float2)0.5f).x;
    out[2] = read_imageui(counts, (int2)0).x;
}
