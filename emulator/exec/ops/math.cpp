#include "exec/ops/math.hpp"

namespace ki::ops {

bool has_hardware_fma() {
#ifdef __x86_64__
    // SLEEF's scalar FMA functions are built for AVX2.
    return __builtin_cpu_supports("fma") && __builtin_cpu_supports("avx2");
#else
    return true;
#endif
}

} // namespace ki::ops
