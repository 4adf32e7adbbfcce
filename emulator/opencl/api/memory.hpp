// What the creation of buffers and images has in common.
#pragma once

#include "opencl/api/boundary.hpp"
#include "opencl/core/memory.hpp"

namespace ki::opencl {

inline Ref<Memory> make_memory(Ref<Context> context, const cl_mem_properties* properties, cl_mem_flags flags) {
    Ref<Memory> memory = make_member<Memory>(std::move(context));
    memory->properties = read_properties(properties, CL_INVALID_PROPERTY, [](auto, auto) { return false; });
    Memory::check_flags(flags);
    memory->flags = flags;
    return memory;
}

} // namespace ki::opencl
