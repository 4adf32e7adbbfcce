// Before version 19, Clang calls these to multiply and divide complex numbers. They compute what later versions inline.
#pragma once

namespace ki::detail {

template <class T, class Complex> Complex complex_product(T a, T b, T c, T d) {
    return {(a * c) - (b * d), (a * d) + (b * c)};
}

/// Smith's method, which avoids the overflow of c * c + d * d.
template <class T, class Complex> Complex complex_quotient(T a, T b, T c, T d) {
    if (__builtin_fabs(c) > __builtin_fabs(d)) {
        const T ratio = d / c;
        const T scale = c + (ratio * d);
        return {(a + (b * ratio)) / scale, (b - (a * ratio)) / scale};
    }
    const T ratio = c / d;
    const T scale = d + (ratio * c);
    return {((a * ratio) + b) / scale, ((b * ratio) - a) / scale};
}

} // namespace ki::detail

#define KI_COMPLEX_HELPER(name, T, function)                                                                           \
    extern "C" [[gnu::weak]] _Complex T name(T a, T b, T c, T d) {                                                     \
        return ki::detail::function<T, _Complex T>(a, b, c, d);                                                        \
    }
KI_COMPLEX_HELPER(__mulsc3, float, complex_product)
KI_COMPLEX_HELPER(__muldc3, double, complex_product)
KI_COMPLEX_HELPER(__divsc3, float, complex_quotient)
KI_COMPLEX_HELPER(__divdc3, double, complex_quotient)
#undef KI_COMPLEX_HELPER
