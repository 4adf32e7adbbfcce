// What the device side rests on. The library defines these functions for native kernels, and ki-compile turns them into
// bytecode: each is the built-in of its name without the prefix.
#pragma once

#include <cstddef>
#include <cstdint>

#ifndef __KI_EMU__
#include <source_location>
#endif

#define KI_API __attribute__((visibility("default")))

namespace ki::detail {

/// The user's call of an intrinsic, taken from a default argument. Bytecode has its positions from the compiler.
struct call_site {
    const char* name = nullptr;
#ifndef __KI_EMU__
    std::source_location position;

    constexpr call_site(std::source_location where = std::source_location::current()) : position(where) {}
#endif

    /// Reports name the outermost intrinsic.
    constexpr call_site named(const char* intrinsic) const {
        call_site result = *this;
        if (name == nullptr) result.name = intrinsic;
        return result;
    }
};

inline constexpr unsigned all_fences = 3;

/// An element that a native kernel takes from a view.
struct element_use {
    const void* start;
    std::size_t index;
    std::size_t size;
    bool is_number; ///< Or anything else without members.
};

enum class atomic_effect : std::uint8_t { load, store, update };

} // namespace ki::detail

extern "C" {

KI_API std::size_t ki_builtin_get_global_id(unsigned dimension);
KI_API std::size_t ki_builtin_get_local_id(unsigned dimension);
KI_API std::size_t ki_builtin_get_group_id(unsigned dimension);
KI_API std::size_t ki_builtin_get_global_size(unsigned dimension);
KI_API std::size_t ki_builtin_get_local_size(unsigned dimension);
KI_API std::size_t ki_builtin_get_num_groups(unsigned dimension);
KI_API std::size_t ki_builtin_get_problem_size(unsigned dimension);
KI_API std::size_t ki_builtin_get_problem_group_size(unsigned dimension);
KI_API unsigned ki_builtin_get_present_count();
KI_API unsigned ki_builtin_get_present_rank();
KI_API unsigned ki_builtin_get_max_sub_group_size();

KI_API void ki_builtin_barrier(unsigned flags, ki::detail::call_site site);
KI_API void ki_builtin_sub_group_barrier(unsigned flags, ki::detail::call_site site);
/// All lanes must pass the same `uniform`. A source lane without an item gives an undefined value.
KI_API std::uint32_t ki_builtin_shfl(std::uint32_t value, unsigned source, unsigned uniform,
                                     ki::detail::call_site site);
KI_API std::uint64_t ki_builtin_shfl_64(std::uint64_t value, unsigned source, unsigned uniform,
                                        ki::detail::call_site site);
KI_API std::uint64_t ki_builtin_ballot(int truth, ki::detail::call_site site);

KI_API void* ki_builtin_local(std::size_t element_size, std::size_t count, const void* tag, ki::detail::call_site site);
KI_API int ki_builtin_printf(const char* format, ...) __attribute__((format(printf, 1, 2)));
KI_API float ki_builtin_from_half(std::uint32_t bits);
KI_API std::uint32_t ki_builtin_to_half(float value);
KI_API std::uint32_t ki_builtin_to_half_64(double value);

#ifdef __KI_EMU__
/// `start` plus `index` times `stride` bytes, where the index must be below `extent`.
void* ki_builtin_step(const volatile void* start, std::size_t index, std::size_t extent, std::size_t stride);
#else
KI_API void ki_builtin_bad_index(std::size_t index, std::size_t extent, ki::detail::call_site site);
KI_API void ki_builtin_use_element(const ki::detail::element_use& use, const ki::detail::call_site& site);
/// An atomic is made between these. Now and then the first lets other items run, in case this one is waiting for them.
KI_API void ki_builtin_begin_atomic(const void* target);
KI_API void ki_builtin_end_atomic(std::size_t size, ki::detail::atomic_effect effect);
#endif
}
