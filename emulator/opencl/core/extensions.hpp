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

/// A property of a context, with the value CL_TRUE: its kernels may use any address of the host.
inline constexpr cl_context_properties context_host_addresses = 0x4b49'0001;

} // namespace ki::opencl
