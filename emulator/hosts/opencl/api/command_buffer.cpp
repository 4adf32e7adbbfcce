// cl_khr_command_buffer. A command is recorded by enqueuing it on the buffer's own queue, so it is checked as any
// other. The functions have other names here, since older headers declare them with other parameters.
#include "hosts/opencl/core/command_buffer.hpp"

#include "hosts/opencl/api/command.hpp"
#include "hosts/opencl/api/functions.hpp"
#include "hosts/opencl/api/info.hpp"
#include "hosts/opencl/core/extensions.hpp"

namespace ki::opencl {
namespace {

using Handle = CommandBuffer::Api;

Handle create_buffer(cl_uint count, const cl_command_queue* queues, const cl_ulong* properties, cl_int* error) {
    const auto body = [&] {
        require(count == 1 && queues != nullptr, CL_INVALID_VALUE, "a command buffer has one queue");
        const auto buffer = std::make_shared<CommandBuffer>(get<Queue>(queues[0]));
        cl_ulong flags = 0;
        buffer->properties = read_properties(properties, CL_INVALID_VALUE, [&](cl_ulong name, cl_ulong value) {
            flags = value;
            return name == command_buffer_flags;
        });
        require(flags == 0, (flags & ~layered_command_buffer_flags) == 0 ? CL_INVALID_PROPERTY : CL_INVALID_VALUE,
                "ki-emu supports no flags of a command buffer, such as {:#x}", flags);
        return buffer->publish();
    };
    return create(error, body, "clCreateCommandBufferKHR");
}

cl_int retain(Handle buffer) {
    return guard([&] { get<CommandBuffer>(buffer)->retain(); }, "clRetainCommandBufferKHR");
}

cl_int release(Handle buffer) {
    return guard([&] { get<CommandBuffer>(buffer)->release(); }, "clReleaseCommandBufferKHR");
}

cl_int finalize(Handle buffer) {
    return guard([&] { get<CommandBuffer>(buffer)->finalize(); }, "clFinalizeCommandBufferKHR");
}

cl_int enqueue(cl_uint count, const cl_command_queue* queues, Handle handle, cl_uint wait_count, const cl_event* waits,
               cl_event* event) {
    const auto body = [&] {
        const Ref<CommandBuffer> buffer = get<CommandBuffer>(handle);
        require(buffer->is_finalized(), CL_INVALID_OPERATION, "the command buffer has not been finalized");
        require(count == (queues == nullptr ? 0 : 1), CL_INVALID_VALUE,
                "a command buffer runs on one queue, or on its own if none is given");
        const Command command(count == 0 ? buffer->queue->handle() : queues[0], wait_count, waits, event);
        command.use<CommandBuffer>(handle);
        command.submit(command_command_buffer, [buffer] { buffer->run(); });
    };
    return guard(body, "clEnqueueCommandBufferKHR");
}

cl_int describe(Handle handle, cl_uint name, size_t capacity, void* value, size_t* size) {
    const auto body = [&] {
        const Ref<CommandBuffer> buffer = get<CommandBuffer>(handle);
        const Info info(capacity, value, size);
        switch (name) {
        case command_buffer_queues: return info.handle(buffer->queue->handle());
        case command_buffer_queue_count: return info.put<cl_uint>(1);
        case command_buffer_reference_count: return info.put<cl_uint>(buffer->references());
        case command_buffer_state: return info.put<cl_uint>(buffer->is_finalized() ? 1 : 0);
        case command_buffer_properties: return info.list(buffer->properties);
        case command_buffer_context: return info.handle(buffer->context->handle());
        default: Info::unknown(name);
        }
    };
    return guard(body, "clGetCommandBufferInfoKHR");
}

/// The recording forms of a function that enqueues a command with these arguments.
template <auto function, class... Arguments> struct Recording {
    static cl_int with_properties(Handle handle, cl_command_queue queue, const cl_ulong* properties,
                                  Arguments... arguments, cl_uint wait_count, const cl_uint* waits, cl_uint* sync_point,
                                  void* mutable_handle) {
        cl_int code = CL_SUCCESS;
        const auto body = [&] {
            const Ref<CommandBuffer> buffer = get<CommandBuffer>(handle);
            require(queue == nullptr, CL_INVALID_COMMAND_QUEUE, "the queue must be null");
            require(properties == nullptr || *properties == 0, CL_INVALID_VALUE, "a command has no properties");
            require(mutable_handle == nullptr, CL_INVALID_VALUE, "ki-emu has no mutable commands");
            require((wait_count == 0) == (waits == nullptr), invalid_sync_point_wait_list,
                    "the list of sync points does not fit its count of {}", wait_count);
            code = buffer->record({waits, wait_count}, sync_point, [&](cl_command_queue recorder) {
                return function(recorder, arguments..., 0, nullptr, nullptr);
            });
        };
        const cl_int refusal = guard(body, "the recording of a command");
        return refusal != CL_SUCCESS ? refusal : code;
    }

    static cl_int without(Handle handle, cl_command_queue queue, Arguments... arguments, cl_uint wait_count,
                          const cl_uint* waits, cl_uint* sync_point, void* mutable_handle) {
        return with_properties(handle, queue, nullptr, arguments..., wait_count, waits, sync_point, mutable_handle);
    }
};

template <class Function> void* address(Function* function) { return reinterpret_cast<void*>(function); }

template <auto function, class... Arguments> void* recording() {
    return address(&Recording<function, Arguments...>::with_properties);
}

using Sizes = const size_t*;

template <auto function> void* recording_of_tensor() {
    constexpr auto unblocked = [](cl_command_queue queue, cl_mem tensor, auto... rest) {
        return function(queue, tensor, CL_FALSE, rest...);
    };
    return address(&Recording<unblocked, cl_mem, Sizes, Sizes, Sizes, Sizes, cl_mem, void*>::without);
}

} // namespace

Functions command_buffer_functions() {
    constexpr auto copy_shared = [](cl_command_queue queue, auto... rest) {
        return clEnqueueSVMMemcpy(queue, CL_FALSE, rest...);
    };
    return {
        {"clCreateCommandBufferKHR", address(create_buffer)},
        {"clRetainCommandBufferKHR", address(retain)},
        {"clReleaseCommandBufferKHR", address(release)},
        {"clFinalizeCommandBufferKHR", address(finalize)},
        {"clEnqueueCommandBufferKHR", address(enqueue)},
        {"clGetCommandBufferInfoKHR", address(describe)},
        {"clCommandBarrierWithWaitListKHR", recording<clEnqueueBarrierWithWaitList>()},
        {"clCommandNDRangeKernelKHR", recording<clEnqueueNDRangeKernel, cl_kernel, cl_uint, Sizes, Sizes, Sizes>()},
        {"clCommandCopyBufferKHR", recording<clEnqueueCopyBuffer, cl_mem, cl_mem, size_t, size_t, size_t>()},
        {"clCommandCopyBufferRectKHR",
         recording<clEnqueueCopyBufferRect, cl_mem, cl_mem, Sizes, Sizes, Sizes, size_t, size_t, size_t, size_t>()},
        {"clCommandCopyBufferToImageKHR",
         recording<clEnqueueCopyBufferToImage, cl_mem, cl_mem, size_t, Sizes, Sizes>()},
        {"clCommandCopyImageKHR", recording<clEnqueueCopyImage, cl_mem, cl_mem, Sizes, Sizes, Sizes>()},
        {"clCommandCopyImageToBufferKHR",
         recording<clEnqueueCopyImageToBuffer, cl_mem, cl_mem, Sizes, Sizes, size_t>()},
        {"clCommandFillBufferKHR", recording<clEnqueueFillBuffer, cl_mem, const void*, size_t, size_t, size_t>()},
        {"clCommandFillImageKHR", recording<clEnqueueFillImage, cl_mem, const void*, Sizes, Sizes>()},
        {"clCommandSVMMemcpyKHR", recording<copy_shared, void*, const void*, size_t>()},
        {"clCommandSVMMemFillKHR", recording<clEnqueueSVMMemFill, void*, const void*, size_t, size_t>()},
        {"clCommandImportFromTensorEXP", recording_of_tensor<import_from_tensor>()},
        {"clCommandExportToTensorEXP", recording_of_tensor<export_to_tensor>()},
    };
}

} // namespace ki::opencl
