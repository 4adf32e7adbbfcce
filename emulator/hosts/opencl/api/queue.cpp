#include "hosts/opencl/api/command.hpp"
#include "hosts/opencl/api/info.hpp"

using namespace ki::opencl;

namespace {

cl_command_queue make_queue(cl_context context, cl_device_id device, cl_command_queue_properties flags,
                            const cl_queue_properties* properties) {
    const Ref<Queue> queue = make_member<Queue>(get<Context>(context));
    check_device(device);
    bool has_size = false;
    queue->properties =
        read_properties(properties, CL_INVALID_VALUE, [&](cl_queue_properties name, cl_queue_properties value) {
            if (name == CL_QUEUE_PROPERTIES) flags = value;
            has_size |= name == CL_QUEUE_SIZE;
            return name == CL_QUEUE_PROPERTIES || name == CL_QUEUE_SIZE;
        });
    const bool is_on_device = properties != nullptr && (flags & CL_QUEUE_ON_DEVICE) != 0 &&
                              (flags & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE) != 0;
    require(!is_on_device, CL_INVALID_QUEUE_PROPERTIES, "ki-emu does not support queues on the device");
    require((flags & ~queue_properties) == 0 && !has_size, CL_INVALID_VALUE,
            "the properties do not fit a queue of the host");
    queue->flags = flags;
    return queue->publish();
}

void describe(const Queue& queue, cl_command_queue_info name, const Info& info) {
    switch (name) {
    case CL_QUEUE_CONTEXT: return info.handle(queue.context->handle());
    case CL_QUEUE_DEVICE: return info.handle(the_device());
    case CL_QUEUE_REFERENCE_COUNT: return info.put<cl_uint>(queue.references());
    case CL_QUEUE_PROPERTIES: return info.put<cl_command_queue_properties>(queue.flags);
    case CL_QUEUE_PROPERTIES_ARRAY: return info.list(queue.properties);
    case CL_QUEUE_DEVICE_DEFAULT: return info.handle(nullptr);
    case CL_QUEUE_SIZE: throw Error(CL_INVALID_COMMAND_QUEUE, "a queue of the host has no size");
    default: Info::unknown(name);
    }
}

} // namespace

KI_API cl_command_queue clCreateCommandQueue(cl_context context, cl_device_id device, cl_command_queue_properties flags,
                                             cl_int* error) {
    return create(error, [&] { return make_queue(context, device, flags, nullptr); });
}

KI_API cl_command_queue clCreateCommandQueueWithProperties(cl_context context, cl_device_id device,
                                                           const cl_queue_properties* properties, cl_int* error) {
    return create(error, [&] { return make_queue(context, device, 0, properties); });
}

KI_API cl_int clRetainCommandQueue(cl_command_queue queue) {
    return guard([&] { get<Queue>(queue)->retain(); });
}

KI_API cl_int clReleaseCommandQueue(cl_command_queue queue) {
    return guard([&] { get<Queue>(queue)->release(); });
}

KI_API cl_int clGetCommandQueueInfo(cl_command_queue queue, cl_command_queue_info name, size_t capacity, void* value,
                                    size_t* size) {
    return guard([&] { describe(*get<Queue>(queue), name, {capacity, value, size}); });
}

KI_API cl_int clFlush(cl_command_queue queue) {
    return guard([&] { get<Queue>(queue); });
}

KI_API cl_int clFinish(cl_command_queue queue) {
    return guard([&] { get<Queue>(queue)->finish(); });
}

KI_API cl_int clEnqueueMarkerWithWaitList(cl_command_queue queue, cl_uint wait_count, const cl_event* waits,
                                          cl_event* event) {
    return guard([&] { Command(queue, wait_count, waits, event).submit(CL_COMMAND_MARKER); });
}

KI_API cl_int clEnqueueBarrierWithWaitList(cl_command_queue queue, cl_uint wait_count, const cl_event* waits,
                                           cl_event* event) {
    return guard([&] { Command(queue, wait_count, waits, event).submit(CL_COMMAND_BARRIER); });
}

KI_API cl_int clEnqueueMarker(cl_command_queue queue, cl_event* event) {
    return guard([&] {
        const Command command(queue, 0, nullptr, event);
        require(event != nullptr, CL_INVALID_VALUE, "there is no room for the event");
        command.submit(CL_COMMAND_MARKER);
    });
}

KI_API cl_int clEnqueueBarrier(cl_command_queue queue) {
    return clEnqueueBarrierWithWaitList(queue, 0, nullptr, nullptr);
}

KI_API cl_int clEnqueueWaitForEvents(cl_command_queue queue, cl_uint count, const cl_event* events) {
    return guard([&] {
        get<Queue>(queue);
        require(count > 0 && events != nullptr, CL_INVALID_VALUE, "there is no event");
        for (cl_event event : std::span(events, count)) get<Event>(event);
        Command(queue, count, events, nullptr).submit(CL_COMMAND_BARRIER);
    });
}
