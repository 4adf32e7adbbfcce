// The one platform and its one device.
#pragma once

#include "hosts/opencl/core/error.hpp"
#include "session/options/options.hpp"

namespace ki::opencl {

inline constexpr std::size_t max_image_size = 16384;
inline constexpr std::size_t max_3d_image_size = 2048;
inline constexpr std::size_t max_image_layers = 2048;
inline constexpr std::size_t max_image_buffer_size = std::size_t{1} << 24U;
inline constexpr cl_uint max_packet_size = 1U << 16U;
inline constexpr std::size_t max_variable_size = std::size_t{16} << 20U;
inline constexpr cl_uint max_device_queue_size = 1U << 21U;
inline constexpr cl_command_queue_properties queue_properties =
    CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE | CL_QUEUE_PROFILING_ENABLE;

cl_platform_id the_platform();
cl_device_id the_device();
void check_platform(cl_platform_id platform);
void check_device(cl_device_id device);
/// A list that may be null and empty.
void check_devices(cl_uint count, const cl_device_id* devices);

/// Read from the environment once. A mistake is printed, and makes check_options() throw.
const session::Options& options();
void check_options();
cl_device_type device_type();
/// Throws unless the device answers to `type`.
void check_device_type(cl_device_type type);
/// Ascending.
std::vector<std::size_t> sub_group_sizes();
std::size_t max_sub_groups();

inline std::uint64_t max_allocation() { return options().global_memory / 4; }

/// The clock of the host and the device, in nanoseconds.
cl_ulong now();

} // namespace ki::opencl
