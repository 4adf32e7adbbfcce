// about: Algorithms, math and bit functions of the standard library, as bytecode.
// run: --groups 1 --group-size 1 --arg out=zeros:8 --arg x=2.5 --arg n=2
// result: out=3,780,7,6.25,2.625,17,10,1
#include <ki/ki.hpp>

#include <algorithm>
#include <bit>
#include <cmath>
#include <complex>
#include <numeric>

void standard_library(double* out, float x, int n) {
    std::array<int, 40> list{};
    for (int i = 0; i < 40; ++i) list[i] = (i * 17 + n) % 40;
    std::sort(list.begin(), list.end());
    std::rotate(list.begin(), list.begin() + 3, list.end());
    std::copy_n(list.begin(), 1, out);
    out[1] = std::accumulate(list.begin(), list.end(), 0);
    out[2] = *std::lower_bound(list.begin(), list.end() - 3, 7);
    out[3] = std::pow(x, n);
    int exponent = 0;
    out[4] = std::frexp(x, &exponent);
    out[4] += exponent;
    out[5] = std::ldexp(x, n) + std::lround(x) + std::abs(-n) + std::popcount(std::rotl(3U, n));
    out[6] = (std::complex<float>(x, 0) * std::complex<float>(1, n + n)).imag();
    out[7] = std::isfinite(x) && !std::signbit(x) && std::erf(x) > std::tanh(x) && std::fpclassify(x) == FP_NORMAL;
}
