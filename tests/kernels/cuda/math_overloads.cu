// about: Each function of <cmath> has an overload for floats, which is the function with the suffix f.
// run: --groups 1 --group-size 1 --arg x=0.75 --arg y=2.5
// expect: clean
#include <type_traits>

#define SAME(name, ...)                                                                                 \
    static_assert(std::is_same_v<decltype(name(__VA_ARGS__)), decltype(name##f(__VA_ARGS__))>);         \
    assert(name(__VA_ARGS__) == name##f(__VA_ARGS__) && std::name(__VA_ARGS__) == name##f(__VA_ARGS__));

__global__ void math_overloads(float x, float y) {
    SAME(acos, x) SAME(acosh, y) SAME(asin, x) SAME(asinh, x) SAME(atan, x) SAME(atanh, x) SAME(cbrt, x)
    SAME(ceil, x) SAME(cos, x) SAME(cosh, x) SAME(erf, x) SAME(erfc, x) SAME(exp, x) SAME(exp2, x) SAME(expm1, x)
    SAME(fabs, x) SAME(floor, x) SAME(ilogb, x) SAME(lgamma, x) SAME(llrint, x) SAME(llround, x) SAME(log, x)
    SAME(log10, x) SAME(log1p, x) SAME(log2, x) SAME(logb, x) SAME(lrint, x) SAME(lround, x) SAME(nearbyint, x)
    SAME(rint, x) SAME(round, x) SAME(sin, x) SAME(sinh, x) SAME(sqrt, x) SAME(tan, x) SAME(tanh, x)
    SAME(tgamma, x) SAME(trunc, x) SAME(copysign, y, x) SAME(fdim, y, x) SAME(fmax, y, x) SAME(fmin, y, x)
    SAME(hypot, y, x) SAME(nextafter, y, x) SAME(remainder, y, x) SAME(atan2, y, x) SAME(fmod, y, x)
    SAME(pow, y, x) SAME(ldexp, x, 3) SAME(scalbn, x, 3) SAME(scalbln, x, 3L) SAME(fma, x, y, x)
    assert(fmax(x, 1.0) == 1 && fmin(x, 1) == x && round(y) == 3 && rint(y) == 2);
}
