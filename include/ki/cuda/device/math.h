// The math functions that Clang's headers leave to NVIDIA's, and those of libdevice that are no built-ins.
#pragma once

// ---- min and max, for the host too

inline int min(int a, int b) { return b < a ? b : a; }
inline int max(int a, int b) { return a < b ? b : a; }

#define KI_EXTREMES(type, first, second, least, greatest)                                                              \
    __host__ KI_DEVICE type min(first a, second b) { return least((type)a, (type)b); }                                 \
    __host__ KI_DEVICE type max(first a, second b) { return greatest((type)a, (type)b); }
#define KI_MIXED(type, other, least, greatest)                                                                         \
    KI_EXTREMES(type, type, type, least, greatest)                                                                     \
    KI_EXTREMES(type, type, other, least, greatest)                                                                    \
    KI_EXTREMES(type, other, type, least, greatest)
KI_MIXED(unsigned, int, __builtin_elementwise_min, __builtin_elementwise_max)
KI_MIXED(unsigned long, long, __builtin_elementwise_min, __builtin_elementwise_max)
KI_MIXED(unsigned long long, long long, __builtin_elementwise_min, __builtin_elementwise_max)
KI_MIXED(double, float, __builtin_fmin, __builtin_fmax)
KI_EXTREMES(long, long, long, __builtin_elementwise_min, __builtin_elementwise_max)
KI_EXTREMES(long long, long long, long long, __builtin_elementwise_min, __builtin_elementwise_max)
KI_EXTREMES(float, float, float, __builtin_fminf, __builtin_fmaxf)
#undef KI_MIXED
#undef KI_EXTREMES

// ---- Integers

#define KI_OF_THREE(name, instruction, result, first, second, third)                                                   \
    KI_DEVICE result name(first a, second b, third c) {                                                                \
        result value;                                                                                                  \
        asm(instruction " %0, %1, %2, %3;"                                                                             \
            : "=r"(value)                                                                                              \
            : "r"(__builtin_bit_cast(int, a)), "r"(__builtin_bit_cast(int, b)), "r"(c));                               \
        return value;                                                                                                  \
    }
KI_OF_THREE(__funnelshift_l, "shf.l.wrap.b32", unsigned, unsigned, unsigned, unsigned)
KI_OF_THREE(__funnelshift_lc, "shf.l.clamp.b32", unsigned, unsigned, unsigned, unsigned)
KI_OF_THREE(__funnelshift_r, "shf.r.wrap.b32", unsigned, unsigned, unsigned, unsigned)
KI_OF_THREE(__funnelshift_rc, "shf.r.clamp.b32", unsigned, unsigned, unsigned, unsigned)
KI_OF_THREE(__fns, "fns.b32", unsigned, unsigned, unsigned, int)
#define KI_DOT(name, instruction, vector)                                                                              \
    KI_OF_THREE(name, instruction ".s32.s32", int, int, int, int)                                                      \
    KI_OF_THREE(name, instruction ".s32.s32", int, vector, char4, int)                                                 \
    KI_OF_THREE(name, instruction ".u32.u32", unsigned, unsigned, unsigned, unsigned)                                  \
    KI_OF_THREE(name, instruction ".u32.u32", unsigned, u##vector, uchar4, unsigned)
KI_DOT(__dp4a, "dp4a", char4)
KI_DOT(__dp2a_lo, "dp2a.lo", short2)
KI_DOT(__dp2a_hi, "dp2a.hi", short2)
#undef KI_DOT
#undef KI_OF_THREE

// ---- Floats. Each is written for doubles, and a float is computed as one.

extern "C" {
KI_DEVICE double __nv_rcbrt(double x) { return 1 / cbrt(x); }
KI_DEVICE double __nv_rhypot(double x, double y) { return 1 / hypot(x, y); }
KI_DEVICE double __nv_norm3d(double x, double y, double z) { return hypot(hypot(x, y), z); }
KI_DEVICE double __nv_rnorm3d(double x, double y, double z) { return 1 / norm3d(x, y, z); }
KI_DEVICE double __nv_norm4d(double x, double y, double z, double w) { return hypot(hypot(x, y), hypot(z, w)); }
KI_DEVICE double __nv_rnorm4d(double x, double y, double z, double w) { return 1 / norm4d(x, y, z, w); }
KI_DEVICE double __nv_normcdf(double x) { return erfc(-x * M_SQRT1_2) / 2; }

KI_DEVICE double __nv_erfcx(double x) {
    // The last factor makes up for the rounding of the square.
    if (x < 26) return x < -27 ? HUGE_VAL : exp(x * x) * erfc(x) * (1 + fma(x, x, -(x * x)));
    double fraction = x;
    for (int k = 8; k > 0; --k) fraction = x + 0.5 * k / fraction;
    return M_2_SQRTPI / 2 / fraction;
}

// Newton's method: on erf near zero, and on the logarithm of erfc in the tail.
KI_DEVICE double __ki_inverse_erf(double y, double tail) {
    if (!(tail > 0)) return tail == 0 ? copysign(HUGE_VAL, y) : __builtin_nan("");
    double x = tail > 0.5 ? fabs(y) : sqrt(-log(tail));
    for (int step = 0; step < 6; ++step)
        x += (tail > 0.5 ? (fabs(y) - erf(x)) * exp(x * x) : (log(erfcx(x)) - log(tail) - x * x) * erfcx(x)) / M_2_SQRTPI;
    return copysign(x, y);
}
KI_DEVICE double __nv_erfinv(double y) { return __ki_inverse_erf(y, 1 - fabs(y)); }
KI_DEVICE double __nv_erfcinv(double y) { return __ki_inverse_erf(1 - y, y < 1 ? y : 2 - y); }
KI_DEVICE double __nv_normcdfinv(double p) { return -M_SQRT2 * erfcinv(2 * p); }

#define KI_PAIR(name, type, sine, cosine)                                                                              \
    KI_DEVICE void name(type x, type* first, type* second) {                                                           \
        *first = sine(x);                                                                                              \
        *second = cosine(x);                                                                                           \
    }
KI_PAIR(__nv_sincos, double, sin, cos)
KI_PAIR(__nv_sincosf, float, sinf, cosf)
KI_PAIR(__nv_fast_sincosf, float, sinf, cosf)
KI_PAIR(__nv_sincospi, double, sinpi, cospi)
KI_PAIR(__nv_sincospif, float, sinpif, cospif)
#undef KI_PAIR

#define KI_NORMS(suffix, type)                                                                                         \
    KI_DEVICE type __nv_norm##suffix(int count, const type* parts) {                                                   \
        double length = 0;                                                                                             \
        for (int i = 0; i < count; ++i) length = hypot(length, double(parts[i]));                                      \
        return length;                                                                                                 \
    }                                                                                                                  \
    KI_DEVICE type __nv_rnorm##suffix(int count, const type* parts) { return 1 / __nv_norm##suffix(count, parts); }
KI_NORMS(, double)
KI_NORMS(f, float)
#undef KI_NORMS

KI_DEVICE float __nv_rhypotf(float x, float y) { return __nv_rhypot(x, y); }
KI_DEVICE float __nv_norm3df(float x, float y, float z) { return __nv_norm3d(x, y, z); }
KI_DEVICE float __nv_rnorm3df(float x, float y, float z) { return __nv_rnorm3d(x, y, z); }
KI_DEVICE float __nv_norm4df(float x, float y, float z, float w) { return __nv_norm4d(x, y, z, w); }
KI_DEVICE float __nv_rnorm4df(float x, float y, float z, float w) { return __nv_rnorm4d(x, y, z, w); }
}

static KI_DEVICE double nan(const char*) { return __builtin_nan(""); }
static KI_DEVICE float nanf(const char*) { return __builtin_nanf(""); }

#define KI_OVERLOAD(name)                                                                                              \
    static KI_DEVICE decltype(name##f(0)) name(float x) { return name##f(x); }
#define KI_THROUGH_DOUBLE(name)                                                                                        \
    extern "C" KI_DEVICE float __nv_##name##f(float x) { return __nv_##name(x); }                                      \
    KI_OVERLOAD(name)
KI_THROUGH_DOUBLE(rcbrt)
KI_THROUGH_DOUBLE(normcdf)
KI_THROUGH_DOUBLE(normcdfinv)
KI_THROUGH_DOUBLE(erfcx)
KI_THROUGH_DOUBLE(erfinv)
KI_THROUGH_DOUBLE(erfcinv)
KI_OVERLOAD(rsqrt)
KI_OVERLOAD(sinpi)
KI_OVERLOAD(cospi)
KI_OVERLOAD(exp10)
// Clang declares these overloads of C++11, and leaves their bodies to NVIDIA's headers.
KI_OVERLOAD(acosh)
KI_OVERLOAD(asinh)
KI_OVERLOAD(atanh)
KI_OVERLOAD(cbrt)
KI_OVERLOAD(erf)
KI_OVERLOAD(erfc)
KI_OVERLOAD(exp2)
KI_OVERLOAD(expm1)
KI_OVERLOAD(ilogb)
KI_OVERLOAD(lgamma)
KI_OVERLOAD(llrint)
KI_OVERLOAD(llround)
KI_OVERLOAD(log1p)
KI_OVERLOAD(log2)
KI_OVERLOAD(logb)
KI_OVERLOAD(lrint)
KI_OVERLOAD(lround)
KI_OVERLOAD(nearbyint)
KI_OVERLOAD(rint)
KI_OVERLOAD(round)
KI_OVERLOAD(tgamma)
KI_OVERLOAD(trunc)
#define KI_OVERLOAD_2(name, second)                                                                                    \
    static KI_DEVICE float name(float x, second y) { return name##f(x, y); }
KI_OVERLOAD_2(copysign, float)
KI_OVERLOAD_2(fdim, float)
KI_OVERLOAD_2(fmax, float)
KI_OVERLOAD_2(fmin, float)
KI_OVERLOAD_2(hypot, float)
KI_OVERLOAD_2(nextafter, float)
KI_OVERLOAD_2(remainder, float)
KI_OVERLOAD_2(scalbn, int)
KI_OVERLOAD_2(scalbln, long)
#undef KI_THROUGH_DOUBLE
#undef KI_OVERLOAD
#undef KI_OVERLOAD_2
static KI_DEVICE float fma(float x, float y, float z) { return fmaf(x, y, z); }
static KI_DEVICE void sincos(float x, float* sine, float* cosine) { sincosf(x, sine, cosine); }
static KI_DEVICE void sincospi(float x, float* sine, float* cosine) { sincospif(x, sine, cosine); }

// The C library has these only since C23.
#if !__GLIBC_PREREQ(2, 42)
inline double rsqrt(double x) { return 1 / sqrt(x); }
inline float rsqrtf(float x) { return 1 / sqrtf(x); }
#endif
