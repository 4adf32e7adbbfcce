// about: A coordinate comes from a division of zero by zero.
// run: --group-size 1 --arg image=image:r:float:2x1 --arg out=0
// expect: image-mismatch
kernel void k(read_only image2d_t image, global float *out) {
    const sampler_t sampler = CLK_NORMALIZED_COORDS_TRUE | CLK_ADDRESS_CLAMP | CLK_FILTER_NEAREST;
    *out = read_imagef(image, sampler, (float2)(*out / *out, 0)).x; //~
}
