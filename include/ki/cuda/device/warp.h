// Barriers and warp functions.
#pragma once

KI_DEVICE void __syncwarp(unsigned mask = 0xffffffff) { __nvvm_bar_warp_sync(mask); }
KI_DEVICE void __barrier_sync(unsigned number) { __nvvm_barrier_sync(number); }
KI_DEVICE void __barrier_sync_count(unsigned number, unsigned count) { __nvvm_barrier_sync_cnt(number, count); }
KI_DEVICE void __nanosleep(unsigned) {}

KI_DEVICE unsigned __activemask() {
    unsigned mask;
    asm volatile("activemask.b32 %0;" : "=r"(mask));
    return mask;
}
KI_DEVICE int __all_sync(unsigned mask, int truth) { return __nvvm_vote_all_sync(mask, truth); }
KI_DEVICE int __any_sync(unsigned mask, int truth) { return __nvvm_vote_any_sync(mask, truth); }
KI_DEVICE int __uni_sync(unsigned mask, int truth) { return __nvvm_vote_uni_sync(mask, truth); }
KI_DEVICE unsigned __ballot_sync(unsigned mask, int truth) { return __nvvm_vote_ballot_sync(mask, truth); }

// ki-emu's shuffles take 64 bits at once, which PTX's do not.
#define KI_SHUFFLE(name, mode, clamp, lane_type, type, bits, letter)                                                   \
    KI_DEVICE type name(unsigned mask, type value, lane_type lane, int width = 32) {                                   \
        asm volatile("shfl.sync." mode "." bits " %0, %0, %1, %2, %3;"                                                 \
                     : "+" letter(value)                                                                               \
                     : "r"(lane), "r"((32U - width) << 8 | clamp), "r"(mask));                                         \
        return value;                                                                                                  \
    }

#define KI_FOR_TYPE(type, bits, letter)                                                                                \
    KI_SHUFFLE(__shfl_sync, "idx", 31, int, type, bits, letter)                                                        \
    KI_SHUFFLE(__shfl_up_sync, "up", 0, unsigned, type, bits, letter)                                                  \
    KI_SHUFFLE(__shfl_down_sync, "down", 31, unsigned, type, bits, letter)                                             \
    KI_SHUFFLE(__shfl_xor_sync, "bfly", 31, int, type, bits, letter)                                                   \
    KI_DEVICE unsigned __match_any_sync(unsigned mask, type value) {                                                   \
        unsigned lanes;                                                                                                \
        asm volatile("match.any.sync." bits " %0, %1, %2;" : "=r"(lanes) : letter(value), "r"(mask));                 \
        return lanes;                                                                                                  \
    }                                                                                                                  \
    KI_DEVICE unsigned __match_all_sync(unsigned mask, type value, int* are_all) {                                     \
        unsigned lanes;                                                                                                \
        asm volatile("match.all.sync." bits " %0, %1, %2;" : "=r"(lanes) : letter(value), "r"(mask));                 \
        *are_all = lanes != 0;                                                                                         \
        return lanes;                                                                                                  \
    }
KI_FOR_TYPE(int, "b32", "r")
KI_FOR_TYPE(unsigned, "b32", "r")
KI_FOR_TYPE(long, "b64", "l")
KI_FOR_TYPE(unsigned long, "b64", "l")
KI_FOR_TYPE(long long, "b64", "l")
KI_FOR_TYPE(unsigned long long, "b64", "l")
KI_FOR_TYPE(float, "b32", "f")
KI_FOR_TYPE(double, "b64", "d")
#undef KI_FOR_TYPE
#undef KI_SHUFFLE

#define KI_REDUCE(operation, type, ptx_type)                                                                           \
    KI_DEVICE type __reduce_##operation##_sync(unsigned mask, type value) {                                            \
        asm volatile("redux.sync." #operation "." ptx_type " %0, %0, %1;" : "+r"(value) : "r"(mask));                  \
        return value;                                                                                                  \
    }
KI_REDUCE(add, int, "s32")
KI_REDUCE(min, int, "s32")
KI_REDUCE(max, int, "s32")
KI_REDUCE(add, unsigned, "u32")
KI_REDUCE(min, unsigned, "u32")
KI_REDUCE(max, unsigned, "u32")
KI_REDUCE(and, unsigned, "b32")
KI_REDUCE(or, unsigned, "b32")
KI_REDUCE(xor, unsigned, "b32")
#undef KI_REDUCE
