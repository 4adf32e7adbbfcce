// Shared virtual memory: allocations that a kernel knows by their host addresses.
#pragma once

#include "opencl/core/memory.hpp"

namespace ki::opencl {

/// It lives until it is freed or its context ends, and while a command uses it.
void* allocate_shared(Context& context, cl_svm_mem_flags flags, std::uint64_t size);
/// Reports and throws unless `pointer` starts an allocation.
void free_shared(Context& context, const void* pointer);
/// The allocation that a pointer leads into or just past, as a window from there on. Any other is the host's own.
Window find_shared(Context& context, const void* pointer);

} // namespace ki::opencl
