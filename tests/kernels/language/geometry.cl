// about: The geometric and common functions, also where squares would overflow.
// run: --groups 1 --group-size 1 --arg out=zeros:6 --arg a=1,2,2 --arg b=4,6,2 --rtol 1e-6
// result: out=20,3,5,5,-8,6,-2,0,0.6,0.8,0,3,0.6,0.8,1,0,2.5,0.5,2,1,1,0,-1,-4

kernel void geometry(global float4 *out, float3 a, float3 b) {
    out[0] = (float4)(dot(a, b), length(a), distance(a, b), fast_distance(a, b));
    out[1] = cross((float4)(a, 1), (float4)(b, 1));
    out[2] = (float4)(fast_normalize(b - a), fast_length(a));
    out[3] = (float4)(normalize((b - a).xy * 1e30f), normalize((float2)(INFINITY, a.x)));
    out[4] = (float4)(mix(a.x, b.x, 0.5f), smoothstep(a.x, 3.0f, a.y), clamp(b.y, a.x, a.y), native_recip(a.x));
    int sign, quotient;
    lgamma_r(-0.5f * a.x, &sign);
    remquo(-7.5f * a.x, a.y, &quotient);
    out[5] = (float4)(isnan(nan(1u)) * isnormal(a.x), isnormal(1e-40f * a.x), sign, quotient);
}
