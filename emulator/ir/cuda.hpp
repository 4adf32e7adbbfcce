// What ki-nvcc, the compiler and the CUDA runtime have to agree on.
#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>

namespace ki::ir {

inline constexpr std::uint32_t warp_size = 32;
inline constexpr std::uint32_t multiprocessors = 8;

/// Compute capabilities, times ten.
inline constexpr std::array architectures{75U, 80U, 86U, 89U};
inline constexpr unsigned oldest_architecture = architectures[0];

/// Returns the one to compile for, if a build names this.
constexpr unsigned architecture_for(unsigned named) {
    unsigned chosen = oldest_architecture;
    for (const unsigned any : architectures) chosen = any <= named ? any : chosen;
    return chosen;
}

/// The symbols of hidden parameters. The first is no variable, but all `extern __shared__` arrays.
inline constexpr std::string_view dynamic_shared_symbol = "ki_dynamic_shared";
inline constexpr std::string_view grid_symbol = "ki_grid";

/// The variable in which cooperative groups keep the grid's barrier.
struct GridState {
    std::uint32_t size = 0;
    std::uint32_t barrier = 0;
    std::uint32_t is_cooperative = 1;
};

/// What ki-nvcc embeds in a host object: a line of text with all but the last, and then the bitcode.
struct DeviceImage {
    unsigned architecture = oldest_architecture;
    bool is_relocatable = false;
    bool has_per_thread_streams = false;
    std::string path; ///< Of the source.
    std::string_view bitcode;

    std::string bytes() const;
    /// Throws BadInput if another compiler has made it.
    static DeviceImage at(const char* start);
};

/// As a request's kernel, this and a variable's symbol ask for a kernel that has the variable as its first parameter.
inline constexpr char variable_request = '&';

/// The symbol of a variable that is `static` in a file.
inline std::string private_symbol(std::string_view name, std::string_view path) {
    return std::string(name) + "@" + std::string(path);
}

/// Names the refused feature that an identifier, a symbol, an instruction or an error message is about, if any.
std::string_view refused_cuda_feature(std::string_view text);

/// Says why a build has failed with this message, if that is for a refused feature or a header of NVIDIA's.
std::string explain_cuda_error(std::string_view message);

} // namespace ki::ir
