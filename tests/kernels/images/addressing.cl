// Each addressing mode and filter, on a row of the texels 0, 1, 2, 3.
// run: --group-size 1 --arg row=image:r:float:4:iota --arg given=normalized,repeat,linear --arg out=zeros:10
// result: out=3,0,1,3,2,1.25,1.5,1.5,0,1
#define AT(flags, x) read_imagef(row, flags, x)
kernel void k(read_only image1d_t row, sampler_t given, global float *out) {
    const sampler_t edge = CLK_ADDRESS_CLAMP_TO_EDGE | CLK_FILTER_NEAREST;
    const sampler_t border = CLK_ADDRESS_CLAMP | CLK_FILTER_NEAREST;
    const sampler_t repeat = CLK_NORMALIZED_COORDS_TRUE | CLK_ADDRESS_REPEAT | CLK_FILTER_NEAREST;
    const sampler_t mirror = CLK_NORMALIZED_COORDS_TRUE | CLK_ADDRESS_MIRRORED_REPEAT | CLK_FILTER_NEAREST;
    const sampler_t smooth = CLK_ADDRESS_CLAMP | CLK_FILTER_LINEAR;
    out[0] = AT(edge, 9).x;
    out[1] = AT(border, 4).x;
    out[2] = AT(border, -1).w;
    out[3] = AT(repeat, -0.1f).x;
    out[4] = AT(mirror, 1.3f).x;
    out[5] = AT(smooth, 1.75f).x;
    out[6] = AT(smooth, 4.0f).x;
    out[7] = AT(given, 1.0f).x;
    out[8] = AT(edge, -1e30f).x;
    out[9] = read_imagef(row, 1).x;
}
