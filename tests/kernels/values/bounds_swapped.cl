// about: clamp and smoothstep get their bounds in the wrong order. Equal bounds suit clamp, and an unused result is no fault.
// run: --group-size 1 --arg x=0.5,0,0,0,0 --arg low=0 --arg high=1
// expect: invalid-argument
kernel void k(global float *x, float low, float high) {
    x[1] = clamp(x[0], high, low); //~
    x[2] = smoothstep(x[0], low, high); //~
    x[3] = clamp(x[0], low, low) + smoothstep(low, high, x[0]);
    x[4] = select(0.0f, clamp(x[0], 2 * high, low), 0);
}
