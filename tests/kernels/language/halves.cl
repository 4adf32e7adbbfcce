// about: Half arithmetic rounds at each step, and halves in memory convert with every rounding mode.
// run: --groups 1 --group-size 1 --arg out=zeros:8 --arg in=2048,1,0.1,3 --arg sums=zeros:1 --arg step=1
// result: out=2048,2050,2050,2048,2048,1,0.1,3
// result: sums=2052

#pragma OPENCL EXTENSION cl_khr_fp16 : enable

kernel void halves(global half *out, global const half *in, global float *sums, half step) {
    out[0] = in[0] + step + step;
    out[1] = in[0] + (step + step);
    vstore_half_rtp(2048.5f, 2, out);
    vstore_half_rtz(2049.9f, 3, out);
    vstorea_half4(vloada_half4(0, in), 1, out);
    sums[0] = vload_half2(0, in).x + vload_half(1, in) + vload_half3(0, in + 1).z;
}
