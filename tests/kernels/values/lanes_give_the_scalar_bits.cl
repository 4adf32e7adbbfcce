// about: An operation on values that vary between items gives the same bits as on a value that all share.
// run: --groups 1 --group-size 48 --arg in=random:96 --arg wrong=zeros:48
// expect: clean
// result: wrong=zeros:48
#pragma OPENCL EXTENSION cl_khr_fp16 : enable

ulong mix_in(ulong hash, ulong bits) { return hash * 1000003 + bits; }

ulong compute(float x, float y) {
    const half a = x, b = y;
    const double wide = (double)x / 3;
    ulong hash = as_uint(fma(x, y, -x * y));
    hash = mix_in(hash, as_ulong(fma(wide, wide, -wide * wide)));
    hash = mix_in(hash, as_uint(sin(x * 100) + exp(y) + pow(fabs(x), y) + atan2(x, y)));
    hash = mix_in(hash, as_ulong(cos(wide * 100) + log(fabs(wide) + 1) + hypot(wide, 1.0)));
    hash = mix_in(hash, as_ushort(fma(a, b, a)));
    hash = mix_in(hash, as_ushort((half)((a + b) * (a - b))));
    hash = mix_in(hash, as_ushort((half)wide));
    hash = mix_in(hash, as_uint((float)b));
    hash = mix_in(hash, as_uint(x) < as_uint(-y));
    return mix_in(hash, convert_int_sat(x * 1e10f));
}

kernel void k(global const float *in, global int *wrong) {
    const size_t id = get_local_id(0), size = get_local_size(0);
    const ulong own = compute(in[id], in[size + id]);
    for (size_t i = 0; i < size; ++i) {
        const ulong shared = compute(in[i], in[size + i]);
        if (i == id) wrong[id] = own != shared;
    }
}
