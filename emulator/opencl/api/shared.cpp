// Shared virtual memory, in coarse- and fine-grained buffers.
#include "opencl/core/shared.hpp"

#include "opencl/api/command.hpp"
#include "opencl/core/kernel.hpp"

using namespace ki;
using namespace ki::opencl;

namespace {

/// The pointer may lead to the host's own memory, unless `must_be_shared`.
Window window_at(Context& context, const void* pointer, size_t size, bool must_be_shared) {
    const Window found = find_shared(context, host_window(pointer).host);
    require(found.memory || !must_be_shared, CL_INVALID_VALUE, "{} is in no shared allocation of the context", pointer);
    return found.memory ? buffer_window(found.memory, found.offset, size) : found;
}

Kernel::Argument pointer_argument(Context& context, const void* pointer, cl_int code) {
    if (pointer == nullptr) return {.is_set = true};
    const Window found = find_shared(context, pointer);
    require(found.memory != nullptr, code, "{} is in no shared allocation of the context", pointer);
    return {.is_set = true, .memory = found.memory, .memory_name = found.memory->name(), .start = found.offset};
}

} // namespace

KI_API void* clSVMAlloc(cl_context handle, cl_svm_mem_flags flags, size_t size, cl_uint alignment) {
    return create(nullptr, [&] {
        const Ref<Context> context = get<Context>(handle);
        require((flags & CL_MEM_SVM_ATOMICS) == 0, CL_INVALID_VALUE,
                "ki-emu does not support atomics between the host and a kernel");
        require((flags & ~(kernel_access_flags | CL_MEM_SVM_FINE_GRAIN_BUFFER)) == 0, CL_INVALID_VALUE,
                "the flags {:#x} have unknown bits", flags);
        Memory::check_flags(flags & kernel_access_flags);
        require(size > 0 && size <= max_allocation(), CL_INVALID_BUFFER_SIZE,
                "an allocation has from 1 to {} bytes, not {}", max_allocation(), size);
        require(std::popcount(alignment) <= 1 && alignment <= memory::Bytes::alignment, CL_INVALID_VALUE,
                "the alignment must be a power of two up to {}", memory::Bytes::alignment);
        return allocate_shared(*context, flags, size);
    });
}

KI_API void clSVMFree(cl_context context, void* pointer) {
    guard([&] { free_shared(*get<Context>(context), pointer); });
}

KI_API cl_int clEnqueueSVMFree(cl_command_queue queue, cl_uint count, void** pointers,
                               void(CL_CALLBACK* callback)(cl_command_queue, cl_uint, void**, void*), void* user_data,
                               cl_uint wait_count, const cl_event* waits, cl_event* event) {
    return guard([&] {
        const Command command(queue, wait_count, waits, event);
        require((count == 0) == (pointers == nullptr), CL_INVALID_VALUE,
                "the list of pointers does not fit its count of {}", count);
        command.submit(CL_COMMAND_SVM_FREE,
                       [=, all = std::vector(pointers, pointers + count), context = &command.context()]() mutable {
                           if (callback != nullptr) callback(queue, count, all.data(), user_data);
                           else
                               for (void* pointer : all) clSVMFree(context->handle(), pointer);
                       });
    });
}

KI_API cl_int clEnqueueSVMMemcpy(cl_command_queue queue, cl_bool is_blocking, void* target, const void* source,
                                 size_t size, cl_uint wait_count, const cl_event* waits, cl_event* event) {
    return guard([&] {
        const Command command(queue, wait_count, waits, event);
        const Window to = window_at(command.context(), target, size, false);
        const Window from = window_at(command.context(), source, size, false);
        const auto [low, high] =
            std::minmax({reinterpret_cast<std::uintptr_t>(target), reinterpret_cast<std::uintptr_t>(source)});
        require(high - low >= size, CL_MEM_COPY_OVERLAP, "the source and the target overlap");
        command.transfer(CL_COMMAND_SVM_MEMCPY, to, from, {size, 1, 1}, is_blocking);
    });
}

KI_API cl_int clEnqueueSVMMemFill(cl_command_queue queue, void* pointer, const void* pattern, size_t pattern_size,
                                  size_t size, cl_uint wait_count, const cl_event* waits, cl_event* event) {
    return guard([&] {
        const Command command(queue, wait_count, waits, event);
        command.fill(CL_COMMAND_SVM_MEMFILL, window_at(command.context(), pointer, size, false),
                     pattern_for(pattern, pattern_size, reinterpret_cast<std::uintptr_t>(pointer), size), {size, 1, 1});
    });
}

KI_API cl_int clEnqueueSVMMap(cl_command_queue queue, cl_bool is_blocking, cl_map_flags flags, void* pointer,
                              size_t size, cl_uint wait_count, const cl_event* waits, cl_event* event) {
    return guard([&] {
        const Command command(queue, wait_count, waits, event);
        require(size > 0, CL_INVALID_VALUE, "the region is empty");
        command.map(CL_COMMAND_SVM_MAP, window_at(command.context(), pointer, size, true), {size, 1, 1}, flags,
                    is_blocking);
    });
}

KI_API cl_int clEnqueueSVMUnmap(cl_command_queue queue, void* pointer, cl_uint wait_count, const cl_event* waits,
                                cl_event* event) {
    return guard([&] {
        const Command command(queue, wait_count, waits, event);
        const Ref<Memory> memory = window_at(command.context(), pointer, 0, true).memory;
        if (memory->is_fine_grained()) command.submit(CL_COMMAND_SVM_UNMAP);
        else command.unmap(CL_COMMAND_SVM_UNMAP, memory, pointer);
    });
}

KI_API cl_int clEnqueueSVMMigrateMem(cl_command_queue queue, cl_uint count, const void** pointers, const size_t* sizes,
                                     cl_mem_migration_flags flags, cl_uint wait_count, const cl_event* waits,
                                     cl_event* event) {
    return guard([&] {
        const Command command(queue, wait_count, waits, event);
        require(count > 0 && pointers != nullptr, CL_INVALID_VALUE, "there is no pointer");
        for (cl_uint i = 0; i < count; ++i)
            window_at(command.context(), pointers[i], sizes == nullptr ? 0 : sizes[i], true);
        command.migrate(CL_COMMAND_SVM_MIGRATE_MEM, flags);
    });
}

KI_API cl_int clSetKernelArgSVMPointer(cl_kernel handle, cl_uint index, const void* pointer) {
    return guard([&] {
        const Ref<Kernel> kernel = get<Kernel>(handle);
        const ir::Parameter& parameter = kernel->parameter(index);
        require(parameter.is_pointer() && parameter.space != ir::Space::Local && !parameter.is_image(),
                CL_INVALID_ARG_VALUE, "'{}' takes no shared pointer", parameter.declaration);
        kernel->set_argument(index, pointer_argument(*kernel->context, pointer, CL_INVALID_ARG_VALUE));
    });
}

KI_API cl_int clSetKernelExecInfo(cl_kernel handle, cl_kernel_exec_info name, size_t size, const void* value) {
    return guard([&] {
        const Ref<Kernel> kernel = get<Kernel>(handle);
        if (name == CL_KERNEL_EXEC_INFO_SVM_FINE_GRAIN_SYSTEM) {
            require(value != nullptr && size == sizeof(cl_bool), CL_INVALID_VALUE, "the value is no cl_bool");
            require(*static_cast<const cl_bool*>(value) == CL_FALSE, CL_INVALID_OPERATION,
                    "ki-emu does not support sharing all of the host's memory");
            return;
        }
        require(name == CL_KERNEL_EXEC_INFO_SVM_PTRS, CL_INVALID_VALUE, "{:#x} is no setting of a kernel", name);
        require((value != nullptr || size == 0) && size % sizeof(void*) == 0, CL_INVALID_VALUE,
                "the value is no list of pointers");
        std::vector<Kernel::Argument> indirect;
        for (const void* pointer : std::span(static_cast<const void* const*>(value), size / sizeof(void*)))
            if (pointer != nullptr) indirect.push_back(pointer_argument(*kernel->context, pointer, CL_INVALID_VALUE));
        kernel->set_indirect(std::move(indirect));
    });
}
