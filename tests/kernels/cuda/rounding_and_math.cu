// about: Arithmetic and conversions in each direction of rounding, and the math functions that only CUDA has.
// run: --groups 1 --group-size 1 --arg one=1
// expect: clean

__device__ bool is_near(double value, double exact) { return fabs(value - exact) <= 1e-14 * fabs(exact); }

__global__ void rounding_and_math(float one) {
    const double tiny = one * 0x1p-1074, huge = one * 0x1.fffffffffffffp1023;
    assert(__fadd_ru(one, 1e-30f) == 1 + 0x1p-23f && __fadd_rd(one, 1e-30f) == 1 && __fsub_rz(one, 1e-30f) == 1 - 0x1p-24f);
    assert(signbit(__fadd_rd(one, -one)) && !signbit(__fadd_ru(one, -one)));
    assert(__dadd_rd(huge, huge) == huge && isinf(__dadd_ru(huge, huge)) && __dmul_rz(-huge, 2) == -huge);
    assert(__dmul_ru(tiny, 0.25) == tiny && __dmul_rd(tiny, 0.75) == 0);
    assert(__ddiv_rd(one, 3) == 0x1.5555555555555p-2 && __ddiv_ru(one, 3) == 0x1.5555555555556p-2);
    assert(__ddiv_rd(one, -3) == -0x1.5555555555556p-2 && __fdiv_rz(one, 3) == 0x1.555554p-2f && isinf(__ddiv_rd(one, 0)));
    assert(__dsqrt_rd(2 * one) == 0x1.6a09e667f3bccp0 && __dsqrt_ru(2 * one) == 0x1.6a09e667f3bcdp0 && __fsqrt_ru(4 * one) == 2);
    assert(__fma_ru(1 + one * 0x1p-52, 1 + 0x1p-52, 0) == 1 + 0x3p-52 && __fmaf_rd(one, one, -1e-30f) == 1 - 0x1p-24f);

    assert(__float2int_rn(2.5f * one) == 2 && __float2int_rd(-0.5f * one) == -1 && __float2uint_ru(0.1f * one) == 1);
    assert(int(1e20f * one) == INT_MAX && unsigned(-one) == 0);
    assert(__int2float_ru(16777217 * int(one)) == 16777218.f && __double2float_rd(0.1 * one) == 0x1.999998p-4f);
    assert(__float_as_int(one) == 0x3f800000 && __hiloint2double(__double2hiint(one), 1) == 1 + 0x1p-52);
    assert(__saturatef(2 * one) == 1 && min(one, 2.0) == 1 && max(-1, 2u) == ~0u && llround(2.5 * one) == 3);

    assert(is_near(erfinv(0.25 * one), 0.2253120550121781) && is_near(erfcinv(1e-100 * one), 15.065574702592645));
    assert(is_near(normcdfinv(0.975 * one), 1.959963984540054) && is_near(normcdf(-1.0 * one), 0.15865525393145707));
    assert(is_near(erfcx(30.0 * one), 0.018795888861416751) && rsqrtf(4 * one) == 0.5f && norm3df(2 * one, 3, 6) == 7);
    float sine, cosine;
    sincospif(0.5f * one, &sine, &cosine);
    assert(sine == 1 && cosine == 0 && __expf(one - 1) == 1 && powf(2 * one, 10) == 1024);
}
