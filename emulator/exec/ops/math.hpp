// SLEEF has two families of functions that give the same bits at every vector width: "finz" needs hardware FMA, "cinz"
// does not. The choice depends on the CPU alone, never on the engine or instruction set, so these agree on any machine.
#pragma once

#include "ir/opcode.hpp"

// sleef.h declares only what the flags of the including file allow.
extern "C" {
namespace ki::ops::sleef_f32 {
using T = float;
#define KI_MATH(name, function, ulp, ...)                                                                              \
    T Sleef_finz_##function##f1_##ulp##purecfma(__VA_ARGS__);                                                          \
    T Sleef_cinz_##function##f1_##ulp##purec(__VA_ARGS__);
#include "ir/opcodes.def"
} // namespace ki::ops::sleef_f32

namespace ki::ops::sleef_f64 {
using T = double;
#define KI_MATH(name, function, ulp, ...)                                                                              \
    T Sleef_finz_##function##d1_##ulp##purecfma(__VA_ARGS__);                                                          \
    T Sleef_cinz_##function##d1_##ulp##purec(__VA_ARGS__);
#include "ir/opcodes.def"
} // namespace ki::ops::sleef_f64
}

namespace ki::ops {

bool has_hardware_fma();

template <ir::Op> struct Math;

#define KI_MATH(name, function, ulp, ...)                                                                              \
    template <> struct Math<ir::Op::name> {                                                                            \
        template <class... Rest> static float apply(float x, Rest... rest) {                                           \
            return has_hardware_fma() ? sleef_f32::Sleef_finz_##function##f1_##ulp##purecfma(x, rest...)               \
                                      : sleef_f32::Sleef_cinz_##function##f1_##ulp##purec(x, rest...);                 \
        }                                                                                                              \
        template <class... Rest> static double apply(double x, Rest... rest) {                                         \
            return has_hardware_fma() ? sleef_f64::Sleef_finz_##function##d1_##ulp##purecfma(x, rest...)               \
                                      : sleef_f64::Sleef_cinz_##function##d1_##ulp##purec(x, rest...);                 \
        }                                                                                                              \
    };
#include "ir/opcodes.def"

} // namespace ki::ops
