// The constants of extensions that older headers lack, and the one by which libki-pocl asks for the host's addresses.
#pragma once

#include <CL/cl.h>

namespace ki::opencl {

// cl_ext_buffer_device_address
inline constexpr cl_mem_properties mem_device_private_address = 0x5000;
inline constexpr cl_mem_info mem_device_address = 0x5001;
inline constexpr cl_kernel_exec_info exec_info_device_pointers = 0x5002;

// cl_ext_float_atomics
inline constexpr cl_device_info single_fp_atomic_capabilities = 0x4231;
inline constexpr cl_device_info double_fp_atomic_capabilities = 0x4232;
inline constexpr cl_device_info half_fp_atomic_capabilities = 0x4233;
/// Add, and minimum and maximum; in global and in local memory.
inline constexpr cl_bitfield all_fp_atomics = 0x60006;

// cl_khr_command_buffer
inline constexpr cl_version command_buffer_version = CL_MAKE_VERSION(0, 9, 8);
inline constexpr cl_int invalid_command_buffer = -1138;
inline constexpr cl_int invalid_sync_point_wait_list = -1139;
inline constexpr cl_ulong command_buffer_flags = 0x1293;
/// The flags of a command buffer that other extensions define.
inline constexpr cl_ulong layered_command_buffer_flags = 0x7;
inline constexpr cl_uint command_buffer_queues = 0x1294;
inline constexpr cl_uint command_buffer_queue_count = 0x1295;
inline constexpr cl_uint command_buffer_reference_count = 0x1296;
inline constexpr cl_uint command_buffer_state = 0x1297;
inline constexpr cl_uint command_buffer_properties = 0x1298;
inline constexpr cl_uint command_buffer_context = 0x1299;
inline constexpr cl_device_info command_buffer_supported_queue_properties = 0x129a;
inline constexpr cl_command_type command_command_buffer = 0x12a8;
inline constexpr cl_device_info command_buffer_capabilities = 0x12a9;
inline constexpr cl_device_info command_buffer_required_queue_properties = 0x12aa;
inline constexpr cl_bitfield command_buffer_can_print = 1;

/// A property of a context, with the value CL_TRUE: its kernels may use any address of the host.
inline constexpr cl_context_properties context_host_addresses = 0x4b49'0001;

} // namespace ki::opencl
