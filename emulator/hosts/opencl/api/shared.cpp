// Shared virtual memory, in coarse- and fine-grained buffers, and the pointers that kernels are given.
#include "hosts/opencl/api/shared.hpp"

#include "hosts/opencl/core/extensions.hpp"
#include "hosts/opencl/core/kernel.hpp"

using namespace ki;
using namespace ki::opencl;

namespace ki::opencl {

void check_allocation(std::size_t size, cl_uint alignment) {
    require(size > 0 && size <= max_allocation(), CL_INVALID_BUFFER_SIZE,
            "an allocation has from 1 to {} bytes, not {}", max_allocation(), size);
    require(std::popcount(alignment) <= 1 && alignment <= memory::Bytes::alignment, CL_INVALID_VALUE,
            "the alignment must be a power of two up to {}", memory::Bytes::alignment);
}

Window shared_window(Context& context, const void* pointer, std::size_t size, bool must_be_shared) {
    const Window found = context.shared->window_at(host_window(pointer).host);
    require(found.memory || !must_be_shared, CL_INVALID_VALUE, "{} is in no shared allocation of the context", pointer);
    return found.memory ? buffer_window(found.memory, found.offset, size) : found;
}

void copy_shared(const Command& command, cl_command_type type, void* target, const void* source, std::size_t size,
                 cl_bool is_blocking) {
    const Window to = shared_window(command.context(), target, size, false);
    const Window from = shared_window(command.context(), source, size, false);
    const auto [low, high] =
        std::minmax({reinterpret_cast<std::uintptr_t>(target), reinterpret_cast<std::uintptr_t>(source)});
    require(high - low >= size, CL_MEM_COPY_OVERLAP, "the source and the target overlap");
    command.transfer(type, to, from, {size, 1, 1}, is_blocking);
}

void fill_shared(const Command& command, cl_command_type type, void* pointer, const void* pattern,
                 std::size_t pattern_size, std::size_t size) {
    command.fill(type, shared_window(command.context(), pointer, size, false),
                 pattern_for(pattern, pattern_size, reinterpret_cast<std::uintptr_t>(pointer), size), {size, 1, 1});
}

void set_pointer_argument(cl_kernel handle, cl_uint index, const void* pointer) {
    const Ref<KernelObject> kernel = get<KernelObject>(handle);
    const ir::Parameter& parameter = kernel->parameter(index);
    require(parameter.is_pointer() && parameter.space != ir::Space::Local &&
                parameter.kind == ir::Parameter::Kind::Plain,
            CL_INVALID_ARG_VALUE, "'{}' takes no shared pointer", parameter.declaration);
    KernelObject::ArgumentValue argument{.is_set = true};
    const auto address = reinterpret_cast<std::uintptr_t>(pointer);
    if (const Window found = kernel->context->shared->window_at(pointer, CL_INVALID_ARG_VALUE); found.memory)
        argument = {.is_set = true, .memory = found.memory, .memory_name = found.memory->name(), .start = found.offset};
    else if (kernel->context->has_host_addresses && is_host_address(address)) argument.host = address;
    else require(pointer == nullptr, CL_INVALID_ARG_VALUE, "{} is in no shared allocation of the context", pointer);
    kernel->set_argument(index, std::move(argument));
}

} // namespace ki::opencl

namespace {

bool truth_in(size_t size, const void* value) {
    require(value != nullptr && size == sizeof(cl_bool), CL_INVALID_VALUE, "the value is no cl_bool");
    return *static_cast<const cl_bool*>(value) != CL_FALSE;
}

void announce_kind(KernelObject& kernel, Sharing kind, bool is_allowed) {
    kernel.announce([=](KernelObject::Announced& announced) {
        if (is_allowed) announced.kinds.insert(kind);
        else announced.kinds.erase(kind);
    });
}

/// One that has been freed is reported where the kernel uses it.
void announce_list(KernelObject& kernel, cl_kernel_exec_info name, size_t size, const void* value) {
    require((value != nullptr || size == 0) && size % sizeof(void*) == 0, CL_INVALID_VALUE,
            "the value is no list of pointers");
    const std::span addresses(static_cast<const std::uintptr_t*>(value), size / sizeof(void*));
    for (const std::uintptr_t address : addresses)
        require(address == 0 || kernel.context->shared->find(address).is_inside(), CL_INVALID_VALUE,
                "{:#x} is in no shared allocation of the context", address);
    kernel.announce(
        [&](KernelObject::Announced& announced) { announced.lists[name].assign(addresses.begin(), addresses.end()); });
}

void announce(KernelObject& kernel, cl_kernel_exec_info name, size_t size, const void* value) {
    switch (name) {
    case CL_KERNEL_EXEC_INFO_SVM_FINE_GRAIN_SYSTEM:
        return require(!truth_in(size, value), CL_INVALID_OPERATION,
                       "ki-emu does not support sharing all of the host's memory");
    case CL_KERNEL_EXEC_INFO_INDIRECT_HOST_ACCESS_INTEL:
        return announce_kind(kernel, Sharing::Host, truth_in(size, value));
    case CL_KERNEL_EXEC_INFO_INDIRECT_DEVICE_ACCESS_INTEL:
        return announce_kind(kernel, Sharing::Device, truth_in(size, value));
    case CL_KERNEL_EXEC_INFO_INDIRECT_SHARED_ACCESS_INTEL:
        return announce_kind(kernel, Sharing::Migrating, truth_in(size, value));
    case CL_KERNEL_EXEC_INFO_SVM_PTRS:
    case CL_KERNEL_EXEC_INFO_USM_PTRS_INTEL:
    case exec_info_device_pointers: return announce_list(kernel, name, size, value);
    default: throw Error(CL_INVALID_VALUE, fmt::format("{:#x} is no setting of a kernel", name));
    }
}

} // namespace

KI_API void* clSVMAlloc(cl_context handle, cl_svm_mem_flags flags, size_t size, cl_uint alignment) {
    return create(nullptr, [&] {
        const Ref<Context> context = get<Context>(handle);
        require((flags & CL_MEM_SVM_ATOMICS) == 0 || (flags & CL_MEM_SVM_FINE_GRAIN_BUFFER) != 0, CL_INVALID_VALUE,
                "CL_MEM_SVM_ATOMICS needs CL_MEM_SVM_FINE_GRAIN_BUFFER");
        require((flags & ~(kernel_access_flags | CL_MEM_SVM_FINE_GRAIN_BUFFER | CL_MEM_SVM_ATOMICS)) == 0,
                CL_INVALID_VALUE, "the flags {:#x} have unknown bits", flags);
        Memory::check_flags(flags & kernel_access_flags);
        check_allocation(size, alignment);
        return static_cast<void*>(context->shared->allocate(Sharing::Virtual, flags, size)->data());
    });
}

KI_API void clSVMFree(cl_context context, void* pointer) {
    guard([&] { get<Context>(context)->shared->free(pointer); });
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
        copy_shared({queue, wait_count, waits, event}, CL_COMMAND_SVM_MEMCPY, target, source, size, is_blocking);
    });
}

KI_API cl_int clEnqueueSVMMemFill(cl_command_queue queue, void* pointer, const void* pattern, size_t pattern_size,
                                  size_t size, cl_uint wait_count, const cl_event* waits, cl_event* event) {
    return guard([&] {
        fill_shared({queue, wait_count, waits, event}, CL_COMMAND_SVM_MEMFILL, pointer, pattern, pattern_size, size);
    });
}

KI_API cl_int clEnqueueSVMMap(cl_command_queue queue, cl_bool is_blocking, cl_map_flags flags, void* pointer,
                              size_t size, cl_uint wait_count, const cl_event* waits, cl_event* event) {
    return guard([&] {
        const Command command(queue, wait_count, waits, event);
        require(size > 0, CL_INVALID_VALUE, "the region is empty");
        command.map(CL_COMMAND_SVM_MAP, shared_window(command.context(), pointer, size, true), {size, 1, 1}, flags,
                    is_blocking);
    });
}

KI_API cl_int clEnqueueSVMUnmap(cl_command_queue queue, void* pointer, cl_uint wait_count, const cl_event* waits,
                                cl_event* event) {
    return guard([&] {
        const Command command(queue, wait_count, waits, event);
        const Ref<Memory> memory = shared_window(command.context(), pointer, 0, true).memory;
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
            shared_window(command.context(), pointers[i], sizes == nullptr ? 0 : sizes[i], true);
        command.migrate(CL_COMMAND_SVM_MIGRATE_MEM, flags);
    });
}

KI_API cl_int clSetKernelArgSVMPointer(cl_kernel kernel, cl_uint index, const void* pointer) {
    return guard([&] { set_pointer_argument(kernel, index, pointer); });
}

KI_API cl_int clSetKernelArgDevicePointerEXT(cl_kernel kernel, cl_uint index, cl_ulong address) {
    return guard([&] {
        const ir::Parameter& parameter = get<KernelObject>(kernel)->parameter(index);
        require(parameter.space == ir::Space::Global, CL_INVALID_ARG_INDEX, "'{}' takes no device address",
                parameter.declaration);
        set_pointer_argument(kernel, index, std::bit_cast<const void*>(address));
    });
}

KI_API cl_int clSetKernelExecInfo(cl_kernel kernel, cl_kernel_exec_info name, size_t size, const void* value) {
    return guard([&] { announce(*get<KernelObject>(kernel), name, size, value); });
}
