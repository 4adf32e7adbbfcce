// Where a native kernel is made, and whether ki-compile can build it from there.
#pragma once

#include <source_location>
#include <type_traits>

// The CMake target ki::emu sets these for each target that links it. Their entries are parted by "|".
#ifndef KI_UNIT_INCLUDE_PATHS
#define KI_UNIT_INCLUDE_PATHS nullptr
#define KI_UNIT_DEFINES nullptr
#endif

namespace ki::detail {

struct origin {
    /// The defaults are evaluated at the call, so they describe the caller's translation unit.
    constexpr origin(std::source_location where = std::source_location::current(), const char* path = __BASE_FILE__,
                     const char* folders = KI_UNIT_INCLUDE_PATHS, const char* macros = KI_UNIT_DEFINES,
                     long version = __cplusplus)
        : call(where), unit(path), include_paths(folders), defines(macros), standard(version) {}

    std::source_location call;
    const char* unit;
    const char* include_paths;
    const char* defines; ///< Null if they are not known.
    long standard;
};

template <class T>
concept kernel_parameter =
    std::is_trivially_copyable_v<std::remove_cvref_t<T>> && std::is_convertible_v<const std::remove_cvref_t<T>&, T>;

template <class Result, kernel_parameter... Parameters> void takes_kernel(Result (*)(Parameters...));

/// A function, or a lambda that captures nothing and is not generic.
template <class Function>
concept compilable = requires(Function function) { takes_kernel(+function); };

template <class Function> void enter_kernel(void* address);

} // namespace ki::detail
