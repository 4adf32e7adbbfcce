// run: --group-size 1 --arg x=0x1.fffffffffffffp1023 --arg v=0x1.f5de4cp-55,0x1p54 --arg powers=zeros:4 --arg unit=zeros:1
// run: --arg gamma=-0x1.17f4p+5
// result: powers=0x1.fffffffffffffp1023,-0x1.fffffffffffffp1023,0x1.fffffffffffffp1023,-0x1.fffffffffffffp1023
// result: unit=0x1.f5de4cp-109,1
// result: gamma=-0x1.6f51a2p-126
kernel void k(double x, float2 v, global double *powers, global float2 *unit, global float *gamma) {
    powers[0] = pow(x, 1.0);
    powers[1] = pown(-x, 1);
    powers[2] = powr(x, 1.0);
    powers[3] = rootn(-x, 1);
    *unit = normalize(v);
    *gamma = tgamma(*gamma);
}
