// Maps and unmaps. Each has a part that is done as it is enqueued, which returns the action of its command.
#pragma once

#include "hosts/opencl/core/memory.hpp"

namespace ki::opencl {

/// Afterwards, Window::host_start() is the mapped pointer. Throws if it overlaps another map for writing.
std::function<void()> enqueue_map(const Window& window, const ir::Index& region, cl_map_flags flags, bool is_blocking);
/// Throws unless the memory is mapped there.
std::function<void()> enqueue_unmap(const Ref<Memory>& memory, const void* pointer);
/// For a map whose command has failed.
void forget_map(const Memory& memory, const void* pointer);

cl_uint map_count(const Memory& memory);

} // namespace ki::opencl
