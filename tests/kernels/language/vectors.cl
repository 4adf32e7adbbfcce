// about: Swizzles, comparisons, reinterpretation, indexing, shuffles and vector arguments.
// run: --groups 1 --group-size 1 --arg out=zeros:9 --arg v=1,2,3,4 --arg at=2
// result: out=4,3,2,1,0,0,-1,-1,1,2,30,40,1,2,9,4,67305985,1,0,3,4,1,12,13,1,7,3,8,65538,131076,196614,262152,1,4,-1,13

kernel void vectors(global int4 *out, int4 v, int at) {
    out[0] = v.wzyx;
    out[1] = v > 2;
    out[2] = v > 2 ? v * 10 : v;
    int4 changed = v;
    changed[at] = 9;
    out[3] = changed;
    out[4] = (int4)(as_int(convert_uchar4(v)), any(v > 3), all(v > 1), v[at]);
    out[5] = shuffle2(v, v + 10, (uint4)(3, 8, 5, 14));
    out[6] = v;
    out[6].odd = (int2)(7, 8);
    out[7] = upsample(convert_short4(v), convert_ushort4(2 * v));
    int16 wide = (int16)(v, v, -v, v);
    out[8] = (int4)(wide.lo.s07, wide.s8, mad24(v.z, v.w, mul24(v.x, v.x)));
}
