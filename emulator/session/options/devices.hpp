// The limits of common devices, which --device makes a kernel fit. They are those of recent desktop and phone GPUs.
#pragma once

#include <array>
#include <cstdint>
#include <string_view>
#include <vector>

namespace ki::session {

struct DeviceProfile {
    std::string_view name;
    std::uint64_t max_group_size;
    std::uint64_t local_memory;
    std::uint32_t sub_group_size;
    /// A kernel may require any power of two between these.
    std::uint32_t min_sub_group_size;
    std::uint32_t max_sub_group_size;

    std::vector<std::size_t> sub_group_sizes() const {
        std::vector<std::size_t> sizes;
        for (std::size_t size = min_sub_group_size; size <= max_sub_group_size; size *= 2) sizes.push_back(size);
        return sizes;
    }
};

inline constexpr std::array device_profiles{
    DeviceProfile{"nvidia", 1024, 48U << 10U, 32, 32, 32}, DeviceProfile{"amd", 256, 64U << 10U, 64, 32, 64},
    DeviceProfile{"intel", 256, 64U << 10U, 16, 8, 32}, DeviceProfile{"apple", 256, 32U << 10U, 32, 32, 32},
    DeviceProfile{"mali", 256, 32U << 10U, 16, 16, 16}};

} // namespace ki::session
