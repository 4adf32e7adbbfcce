#include "hosts/opencl/api/info.hpp"
#include "hosts/opencl/api/memory.hpp"
#include "hosts/opencl/core/device.hpp"
#include "ir/device_objects.hpp"

using namespace ki;
using namespace ki::opencl;

KI_API cl_mem clCreatePipe(cl_context context, cl_mem_flags flags, cl_uint packet_size, cl_uint capacity,
                           const cl_pipe_properties* properties, cl_int* error) {
    return create(error, [&] {
        constexpr cl_mem_flags only_flags = CL_MEM_READ_WRITE | CL_MEM_HOST_NO_ACCESS;
        const Ref<Memory> pipe = make_member<Memory>(get<Context>(context));
        require((flags & ~only_flags) == 0, CL_INVALID_VALUE,
                "a pipe takes only CL_MEM_READ_WRITE and CL_MEM_HOST_NO_ACCESS");
        require(properties == nullptr || *properties == 0, CL_INVALID_VALUE, "a pipe has no properties");
        require(packet_size > 0 && packet_size <= max_packet_size && capacity > 0, CL_INVALID_PIPE_SIZE,
                "a pipe has room for 1 packet or more, of 1 to {} bytes", max_packet_size);
        pipe->size = sizeof(ir::PipeHeader) + (std::uint64_t{packet_size} * capacity);
        require(pipe->size <= max_allocation(), CL_MEM_OBJECT_ALLOCATION_FAILURE, "a pipe has at most {} bytes",
                max_allocation());
        if (properties != nullptr) pipe->properties = {0};
        pipe->type = CL_MEM_OBJECT_PIPE;
        pipe->flags = flags == 0 ? only_flags : flags;
        pipe->pipe = {packet_size, capacity};
        pipe->allocate(nullptr);
        pipe->allocation->undefined.define(0, pipe->size);
        new (pipe->data()) ir::PipeHeader{.capacity = capacity};
        return pipe->publish(pipe->name());
    });
}

KI_API cl_int clGetPipeInfo(cl_mem handle, cl_pipe_info name, size_t capacity, void* value, size_t* size) {
    return guard([&] {
        const Ref<Memory> memory = get<Memory>(handle);
        require(memory->pipe.has_value(), CL_INVALID_MEM_OBJECT, "{} is no pipe", memory->name());
        const Info info(capacity, value, size);
        switch (name) {
        case CL_PIPE_PACKET_SIZE: return info.put<cl_uint>(memory->pipe->packet_size);
        case CL_PIPE_MAX_PACKETS: return info.put<cl_uint>(memory->pipe->capacity);
        case CL_PIPE_PROPERTIES: return info.list(memory->properties);
        default: Info::unknown(name);
        }
    });
}
