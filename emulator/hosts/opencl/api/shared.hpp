// What the calls of shared virtual memory and of unified shared memory have in common.
#pragma once

#include "hosts/opencl/api/command.hpp"
#include "hosts/opencl/core/shared.hpp"

#include <CL/cl_ext.h>

namespace ki::opencl {

void check_allocation(std::size_t size, cl_uint alignment);
/// The pointer may lead to the host's own memory, unless `must_be_shared`.
Window shared_window(Context& context, const void* pointer, std::size_t size, bool must_be_shared);
void copy_shared(const Command& command, cl_command_type type, void* target, const void* source, std::size_t size,
                 cl_bool is_blocking);
void fill_shared(const Command& command, cl_command_type type, void* pointer, const void* pattern,
                 std::size_t pattern_size, std::size_t size);
void set_pointer_argument(cl_kernel handle, cl_uint index, const void* pointer);

} // namespace ki::opencl

KI_API cl_int clSetKernelArgDevicePointerEXT(cl_kernel kernel, cl_uint index, cl_ulong address);
