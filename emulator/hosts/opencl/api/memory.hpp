// What the creation of buffers and images has in common.
#pragma once

#include "hosts/opencl/api/boundary.hpp"
#include "hosts/opencl/core/extensions.hpp"
#include "hosts/opencl/core/memory.hpp"

namespace ki::opencl {

/// Only a buffer has `wants_address`, and with it any properties.
inline Ref<Memory> make_memory(Ref<Context> context, const cl_mem_properties* properties, cl_mem_flags flags,
                               bool* wants_address = nullptr) {
    Ref<Memory> memory = make_member<Memory>(std::move(context));
    memory->properties = read_properties(properties, CL_INVALID_PROPERTY, [&](auto name, auto value) {
        if (wants_address == nullptr) return false;
        if (name == CL_MEM_TENSOR_EXP) memory->tensor.emplace(std::bit_cast<const cl_tensor_desc_exp*>(value));
        if (name == mem_device_private_address) *wants_address = value != CL_FALSE;
        return name == CL_MEM_TENSOR_EXP || name == mem_device_private_address;
    });
    Memory::check_flags(flags);
    memory->flags = flags;
    return memory;
}

} // namespace ki::opencl
