// CUDA's atomic functions, in each scope. They order nothing.
#pragma once

#define KI_ATOMIC(suffix, scope, name, opcode, type, letter)                                                           \
    KI_DEVICE type name##suffix(type* address, type value) {                                                           \
        type old;                                                                                                      \
        asm volatile("atom." scope "." opcode " %0, [%1], %2;" : "=" letter(old) : "l"(address), letter(value));       \
        return old;                                                                                                    \
    }

#define KI_SWAP(suffix, scope, bits, type, letter)                                                                     \
    KI_DEVICE type atomicCAS##suffix(type* address, type expected, type value) {                                       \
        type old;                                                                                                      \
        asm volatile("atom." scope ".cas." bits " %0, [%1], %2, %3;"                                                   \
                     : "=" letter(old)                                                                                 \
                     : "l"(address), letter(expected), letter(value));                                                 \
        return old;                                                                                                    \
    }

#define KI_ON_BITS(suffix, scope, ptx_type, type, letter)                                                              \
    KI_ATOMIC(suffix, scope, atomicMin, "min." ptx_type, type, letter)                                                 \
    KI_ATOMIC(suffix, scope, atomicMax, "max." ptx_type, type, letter)                                                 \
    KI_ATOMIC(suffix, scope, atomicAnd, "and." ptx_type, type, letter)                                                 \
    KI_ATOMIC(suffix, scope, atomicOr, "or." ptx_type, type, letter)                                                   \
    KI_ATOMIC(suffix, scope, atomicXor, "xor." ptx_type, type, letter)

#define KI_ON_INTEGERS(suffix, scope, ptx_type, type, letter)                                                          \
    KI_ON_BITS(suffix, scope, ptx_type, type, letter)                                                                  \
    KI_ATOMIC(suffix, scope, atomicAdd, "add." ptx_type, type, letter)                                                 \
    KI_ATOMIC(suffix, scope, atomicExch, "exch." ptx_type, type, letter)                                               \
    KI_SWAP(suffix, scope, ptx_type, type, letter)

#define KI_IN_SCOPE(suffix, scope)                                                                                     \
    KI_ON_INTEGERS(suffix, scope, "s32", int, "r")                                                                     \
    KI_ON_INTEGERS(suffix, scope, "u32", unsigned, "r")                                                                \
    KI_ON_INTEGERS(suffix, scope, "u64", unsigned long long, "l")                                                      \
    KI_ON_BITS(suffix, scope, "s64", long long, "l")                                                                   \
    KI_SWAP(suffix, scope, "b16", unsigned short, "h")                                                                 \
    KI_ATOMIC(suffix, scope, atomicAdd, "add.f32", float, "f")                                                         \
    KI_ATOMIC(suffix, scope, atomicAdd, "add.f64", double, "d")                                                        \
    KI_ATOMIC(suffix, scope, atomicExch, "exch.b32", float, "f")                                                       \
    KI_ATOMIC(suffix, scope, atomicInc, "inc.u32", unsigned, "r")                                                      \
    KI_ATOMIC(suffix, scope, atomicDec, "dec.u32", unsigned, "r")                                                      \
    KI_DEVICE int atomicSub##suffix(int* address, int value) {                                                         \
        return atomicAdd##suffix(address, int(0U - unsigned(value)));                                                  \
    }                                                                                                                  \
    KI_DEVICE unsigned atomicSub##suffix(unsigned* address, unsigned value) {                                          \
        return atomicAdd##suffix(address, 0U - value);                                                                 \
    }

KI_IN_SCOPE(, "gpu")
KI_IN_SCOPE(_block, "cta")
KI_IN_SCOPE(_system, "sys")

#undef KI_IN_SCOPE
#undef KI_ON_INTEGERS
#undef KI_ON_BITS
#undef KI_SWAP
#undef KI_ATOMIC
