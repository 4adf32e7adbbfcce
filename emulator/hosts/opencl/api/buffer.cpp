// Buffers, and what all memory objects have in common.
#include "hosts/opencl/api/info.hpp"
#include "hosts/opencl/api/memory.hpp"
#include "hosts/opencl/core/maps.hpp"
#include "hosts/opencl/core/shared.hpp"

using namespace ki;
using namespace ki::opencl;

namespace {

cl_mem make_buffer(cl_context context, const cl_mem_properties* properties, cl_mem_flags flags, size_t size,
                   void* pointer) {
    bool wants_address = false;
    const Ref<Memory> buffer =
        make_memory(get<Context>(context), properties, flags == 0 ? CL_MEM_READ_WRITE : flags, &wants_address);
    SharedMemory& addressed = *buffer->context->shared;
    if (buffer->tensor) {
        const tensors::Tensor& tensor = buffer->tensor->tensor;
        require(size == 0 || size >= tensor.span(), CL_INVALID_BUFFER_SIZE,
                "{} with the strides {} takes {} bytes, not {}; give 0 to have that worked out", tensor.text(),
                tensors::text_of(tensor.strides), tensor.span(), size);
        require(!buffer->tensor->is_opaque || pointer == nullptr, CL_INVALID_HOST_PTR,
                "a tensor with an opaque layout takes no host pointer");
        if (size == 0) size = tensor.span();
    }
    require(size > 0 && size <= max_allocation(), CL_INVALID_BUFFER_SIZE,
            "a buffer has from 1 to {} bytes, not {}; see KI_EMU_GLOBAL_MEMORY", max_allocation(), size);
    Memory::check_host_pointer(flags, pointer);
    buffer->size = size;
    if (const Window shared =
            addressed.window_at((flags & CL_MEM_USE_HOST_PTR) != 0 ? pointer : nullptr, CL_INVALID_HOST_PTR);
        shared.memory) {
        require(size <= shared.memory->size - shared.offset, CL_INVALID_BUFFER_SIZE,
                "the buffer reaches past the end of {}", shared.memory->name());
        buffer->allocation = shared.memory->allocation;
        buffer->offset = shared.offset;
    } else {
        buffer->allocate(pointer, wants_address ? Sharing::BufferAddress : Sharing::None);
        if ((flags & CL_MEM_COPY_HOST_PTR) != 0) std::memcpy(buffer->data(), pointer, size);
        if (wants_address) addressed.add_buffer(buffer);
    }
    return buffer->publish(buffer->name());
}

cl_buffer_region region_of(Memory& part, cl_buffer_create_type type, const void* description) {
    require((type == CL_BUFFER_CREATE_TYPE_REGION || type == CL_BUFFER_CREATE_TYPE_TENSOR_VIEW_EXP) &&
                description != nullptr,
            CL_INVALID_VALUE, "a sub-buffer needs a region or a view");
    if (type == CL_BUFFER_CREATE_TYPE_REGION) return *static_cast<const cl_buffer_region*>(description);
    const auto& view = *static_cast<const cl_tensor_view_exp*>(description);
    require(!part.tensor.emplace(view.tensor_desc).is_opaque, CL_INVALID_TENSOR_LAYOUT_EXP,
            "a view cannot have an opaque layout");
    return {view.origin, part.tensor->tensor.span()};
}

void describe(const Memory& memory, cl_mem_info name, const Info& info) {
    switch (name) {
    case CL_MEM_TYPE: return info.put<cl_mem_object_type>(memory.type);
    case CL_MEM_FLAGS: return info.put<cl_mem_flags>(memory.flags);
    case CL_MEM_SIZE: return info.put<size_t>(memory.size);
    case CL_MEM_HOST_PTR: return info.handle((memory.flags & CL_MEM_USE_HOST_PTR) != 0 ? memory.host_data() : nullptr);
    case CL_MEM_MAP_COUNT: return info.put<cl_uint>(map_count(memory));
    case CL_MEM_REFERENCE_COUNT: return info.put<cl_uint>(memory.references());
    case CL_MEM_CONTEXT: return info.handle(memory.context->handle());
    case CL_MEM_ASSOCIATED_MEMOBJECT: return info.handle(memory.parent ? memory.parent->handle() : nullptr);
    case CL_MEM_OFFSET: return info.put<size_t>(memory.parent ? memory.offset - memory.parent->offset : 0);
    case CL_MEM_USES_SVM_POINTER: return info.truth(memory.allocation->sharing == Sharing::Virtual);
    case mem_device_address:
        require(memory.allocation->sharing != Sharing::None, CL_INVALID_OPERATION,
                "{} was not created with CL_MEM_DEVICE_PRIVATE_ADDRESS_EXT", memory.name());
        return info.handle(memory.data());
    case CL_MEM_PROPERTIES: return info.list(memory.properties);
    default: Info::unknown(name);
    }
}

} // namespace

KI_API cl_mem clCreateBuffer(cl_context context, cl_mem_flags flags, size_t size, void* pointer, cl_int* error) {
    return create(error, [&] { return make_buffer(context, nullptr, flags, size, pointer); });
}

KI_API cl_mem clCreateBufferWithProperties(cl_context context, const cl_mem_properties* properties, cl_mem_flags flags,
                                           size_t size, void* pointer, cl_int* error) {
    return create(error, [&] { return make_buffer(context, properties, flags, size, pointer); });
}

KI_API cl_mem clCreateSubBuffer(cl_mem handle, cl_mem_flags flags, cl_buffer_create_type type, const void* description,
                                cl_int* error) {
    return create(error, [&] {
        const Ref<Memory> whole = get<Memory>(handle);
        require(whole->is_buffer() && !whole->parent, CL_INVALID_MEM_OBJECT, "{} is no buffer, or is a sub-buffer",
                whole->name());
        const Ref<Memory> part = make_memory(whole->context, nullptr, flags);
        whole->check_layout_known();
        const auto [origin, size] = region_of(*part, type, description);
        require(origin <= whole->size && size <= whole->size - origin, CL_INVALID_VALUE,
                "{} bytes at offset {} do not lie within {}", size, origin, whole->name());
        require(size > 0, CL_INVALID_BUFFER_SIZE, "the region is empty");
        part->size = size;
        part->share(whole, origin);
        require(origin % memory::Bytes::alignment == 0, CL_MISALIGNED_SUB_BUFFER_OFFSET,
                "the offset {} is no multiple of {}", origin, memory::Bytes::alignment);
        return part->publish(part->name());
    });
}

KI_API cl_int clRetainMemObject(cl_mem memory) {
    return guard([&] { get<Memory>(memory)->retain(); });
}

KI_API cl_int clReleaseMemObject(cl_mem memory) {
    return guard([&] { get<Memory>(memory)->release(); });
}

KI_API cl_int clGetMemObjectInfo(cl_mem memory, cl_mem_info name, size_t capacity, void* value, size_t* size) {
    return guard([&] { describe(*get<Memory>(memory), name, {capacity, value, size}); });
}

KI_API cl_int clSetMemObjectDestructorCallback(cl_mem memory, void(CL_CALLBACK* callback)(cl_mem, void*),
                                               void* user_data) {
    return guard([&] { add_destruction_callback<Memory>(memory, callback, user_data); });
}
