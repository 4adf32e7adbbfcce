// about: Undefined bits are masked, shifted out, multiplied by an integer zero, or left in unused lanes.
// run: --group-size 2 --arg zero=0 --arg scratch=uninit:2 --arg points=uninit:2 --arg out=zeros:14
// expect: clean
// result: out=7,7,0,5,1,6,3,7,7,0,5,1,6,3

kernel void undefined_bits_that_never_count(int zero, global float4 *scratch, global float3 *points, global int *out) {
    local uchar bytes[2][4] __attribute__((aligned(4)));
    local int never[2];
    int lid = get_local_id(0);
    out += 7 * lid;
    bytes[lid][0] = 7;
    uint word = *(local uint *)bytes[lid];
    out[0] = word & 0xff;
    out[1] = word << 24 >> 24;
    out[2] = never[lid] * zero + (never[lid] & zero);
    out[3] = select(never[lid], 5, zero == 0) + (select((int2)never[lid], (int2)0, (int2)(zero - 1))).y;
    out[4] = (never[lid] | ~zero) == -1 && bitselect(never[lid], 1, ~zero) && !(zero & (never[lid] > 0));
    float4 partial;
    partial.xyz = (float3)(1, 2, 3);
    scratch[lid] = partial;
    points[lid] = (partial * 2).xyz;
    out[5] = points[lid].z;
    out[6] = scratch[lid].z;
}
