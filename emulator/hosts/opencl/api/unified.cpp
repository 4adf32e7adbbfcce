// cl_intel_unified_shared_memory
#include "hosts/opencl/api/info.hpp"
#include "hosts/opencl/api/shared.hpp"

using namespace ki;
using namespace ki::opencl;

namespace {

/// Older headers lack the names of these two.
constexpr cl_mem_alloc_flags_intel placements = 0b110;

void* allocate(Sharing sharing, cl_context handle, cl_device_id device, const cl_mem_properties_intel* properties,
               size_t size, cl_uint alignment) {
    const Ref<Context> context = get<Context>(handle);
    if (sharing == Sharing::Device || device != nullptr) check_device(device);
    cl_mem_alloc_flags_intel flags = 0;
    read_properties(properties, CL_INVALID_PROPERTY, [&](cl_mem_properties_intel name, cl_mem_properties_intel value) {
        flags = value;
        const cl_mem_alloc_flags_intel rest = value & ~cl_mem_alloc_flags_intel{CL_MEM_ALLOC_WRITE_COMBINED_INTEL};
        return name == CL_MEM_ALLOC_FLAGS_INTEL &&
               (rest == 0 || (sharing == Sharing::Migrating && (rest & ~placements) == 0 && rest != placements));
    });
    check_allocation(size, alignment);
    const Ref<Memory> memory = context->shared->allocate(sharing, CL_MEM_READ_WRITE, size);
    memory->allocation->unified = {device, flags};
    return memory->data();
}

void describe(const Memory* memory, cl_mem_info_intel name, const Info& info) {
    constexpr std::array types{CL_MEM_TYPE_HOST_INTEL, CL_MEM_TYPE_DEVICE_INTEL, CL_MEM_TYPE_SHARED_INTEL};
    const bool is_known = memory != nullptr && memory->allocation->sharing >= Sharing::Host;
    switch (name) {
    case CL_MEM_ALLOC_TYPE_INTEL:
        return info.put<cl_unified_shared_memory_type_intel>(
            is_known ? types.at(static_cast<std::size_t>(memory->allocation->sharing) -
                                static_cast<std::size_t>(Sharing::Host))
                     : CL_MEM_TYPE_UNKNOWN_INTEL);
    case CL_MEM_ALLOC_BASE_PTR_INTEL: return info.handle(is_known ? memory->data() : nullptr);
    case CL_MEM_ALLOC_SIZE_INTEL: return info.put<size_t>(is_known ? memory->size : 0);
    case CL_MEM_ALLOC_DEVICE_INTEL: return info.handle(is_known ? memory->allocation->unified.device : nullptr);
    case CL_MEM_ALLOC_FLAGS_INTEL:
        return info.put<cl_mem_alloc_flags_intel>(is_known ? memory->allocation->unified.flags : 0);
    default: Info::unknown(name);
    }
}

} // namespace

KI_API void* clHostMemAllocINTEL(cl_context context, const cl_mem_properties_intel* properties, size_t size,
                                 cl_uint alignment, cl_int* error) {
    return create(error, [&] { return allocate(Sharing::Host, context, nullptr, properties, size, alignment); });
}

KI_API void* clDeviceMemAllocINTEL(cl_context context, cl_device_id device, const cl_mem_properties_intel* properties,
                                   size_t size, cl_uint alignment, cl_int* error) {
    return create(error, [&] { return allocate(Sharing::Device, context, device, properties, size, alignment); });
}

KI_API void* clSharedMemAllocINTEL(cl_context context, cl_device_id device, const cl_mem_properties_intel* properties,
                                   size_t size, cl_uint alignment, cl_int* error) {
    return create(error, [&] { return allocate(Sharing::Migrating, context, device, properties, size, alignment); });
}

KI_API cl_int clMemFreeINTEL(cl_context context, void* pointer) {
    return guard([&] { get<Context>(context)->shared->free(pointer); });
}

KI_API cl_int clMemBlockingFreeINTEL(cl_context handle, void* pointer) {
    return guard([&] {
        const Ref<Context> context = get<Context>(handle);
        if (pointer != nullptr) finish_all(*context);
        context->shared->free(pointer, true);
    });
}

KI_API cl_int clGetMemAllocInfoINTEL(cl_context context, const void* pointer, cl_mem_info_intel name, size_t capacity,
                                     void* value, size_t* size) {
    return guard([&] {
        const auto found = get<Context>(context)->shared->find(reinterpret_cast<std::uintptr_t>(pointer));
        describe(static_cast<std::uint64_t>(found.offset) < found.size ? found.memory.get() : nullptr, name,
                 {capacity, value, size});
    });
}

KI_API cl_int clSetKernelArgMemPointerINTEL(cl_kernel kernel, cl_uint index, const void* pointer) {
    return guard([&] { set_pointer_argument(kernel, index, pointer); });
}

KI_API cl_int clEnqueueMemFillINTEL(cl_command_queue queue, void* pointer, const void* pattern, size_t pattern_size,
                                    size_t size, cl_uint wait_count, const cl_event* waits, cl_event* event) {
    return guard([&] {
        fill_shared({queue, wait_count, waits, event}, CL_COMMAND_MEMFILL_INTEL, pointer, pattern, pattern_size, size);
    });
}

KI_API cl_int clEnqueueMemsetINTEL(cl_command_queue queue, void* pointer, cl_int value, size_t size, cl_uint wait_count,
                                   const cl_event* waits, cl_event* event) {
    const auto byte = static_cast<cl_uchar>(value);
    return guard(
        [&] { fill_shared({queue, wait_count, waits, event}, CL_COMMAND_MEMFILL_INTEL, pointer, &byte, 1, size); });
}

KI_API cl_int clEnqueueMemcpyINTEL(cl_command_queue queue, cl_bool is_blocking, void* target, const void* source,
                                   size_t size, cl_uint wait_count, const cl_event* waits, cl_event* event) {
    return guard([&] {
        copy_shared({queue, wait_count, waits, event}, CL_COMMAND_MEMCPY_INTEL, target, source, size, is_blocking);
    });
}

KI_API cl_int clEnqueueMigrateMemINTEL(cl_command_queue queue, const void* pointer, size_t size,
                                       cl_mem_migration_flags flags, cl_uint wait_count, const cl_event* waits,
                                       cl_event* event) {
    return guard([&] {
        const Command command(queue, wait_count, waits, event);
        shared_window(command.context(), pointer, size, false);
        command.migrate(CL_COMMAND_MIGRATEMEM_INTEL, flags);
    });
}

KI_API cl_int clEnqueueMemAdviseINTEL(cl_command_queue queue, const void* pointer, size_t size,
                                      cl_mem_advice_intel advice, cl_uint wait_count, const cl_event* waits,
                                      cl_event* event) {
    return guard([&] {
        const Command command(queue, wait_count, waits, event);
        shared_window(command.context(), pointer, size, false);
        require(advice == 0, CL_INVALID_VALUE, "the extension defines no advice {:#x}", advice);
        command.submit(CL_COMMAND_MEMADVISE_INTEL);
    });
}
