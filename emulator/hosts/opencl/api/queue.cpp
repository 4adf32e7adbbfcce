#include "hosts/opencl/api/command.hpp"
#include "hosts/opencl/api/info.hpp"

using namespace ki::opencl;

namespace {

cl_command_queue make_queue(cl_context context, cl_device_id device, cl_command_queue_properties flags,
                            const cl_queue_properties* properties) {
    const Ref<Queue> queue = make_member<Queue>(get<Context>(context));
    check_device(device);
    std::optional<cl_queue_properties> size;
    queue->properties =
        read_properties(properties, CL_INVALID_VALUE, [&](cl_queue_properties name, cl_queue_properties value) {
            if (name == CL_QUEUE_PROPERTIES) flags = value;
            if (name == CL_QUEUE_SIZE) size = value;
            return name == CL_QUEUE_PROPERTIES || name == CL_QUEUE_SIZE;
        });
    queue->flags = flags;
    Context& owner = *queue->context;
    if (properties == nullptr || (flags & CL_QUEUE_ON_DEVICE) == 0) {
        require((flags & ~queue_properties) == 0 && !size, CL_INVALID_VALUE,
                "the properties do not fit a queue of the host");
        queue->number = ++owner.queues;
        if (queue->number > 1 || !queue->is_in_order()) owner.has_parallel_commands = true;
        return queue->publish();
    }
    require(!queue->is_in_order() &&
                (flags & ~(queue_properties | CL_QUEUE_ON_DEVICE | CL_QUEUE_ON_DEVICE_DEFAULT)) == 0,
            CL_INVALID_VALUE, "the properties do not fit a queue on the device, which is out of order");
    require(size.value_or(0) <= max_device_queue_size, CL_INVALID_VALUE, "a queue on the device has at most {} bytes",
            max_device_queue_size);
    queue->size = size.value_or(max_device_queue_size);
    if ((flags & CL_QUEUE_ON_DEVICE_DEFAULT) == 0) return queue->publish();
    if (cl_command_queue existing = owner.default_device_queue) {
        get<Queue>(existing)->retain();
        return existing;
    }
    return owner.default_device_queue = queue->publish();
}

void describe(const Queue& queue, cl_command_queue_info name, const Info& info) {
    switch (name) {
    case CL_QUEUE_CONTEXT: return info.handle(queue.context->handle());
    case CL_QUEUE_DEVICE: return info.handle(the_device());
    case CL_QUEUE_REFERENCE_COUNT: return info.put<cl_uint>(queue.references());
    case CL_QUEUE_PROPERTIES: return info.put<cl_command_queue_properties>(queue.flags);
    case CL_QUEUE_PROPERTIES_ARRAY: return info.list(queue.properties);
    case CL_QUEUE_DEVICE_DEFAULT: return info.handle(queue.context->default_device_queue);
    case CL_QUEUE_SIZE:
        require(queue.size.has_value(), CL_INVALID_COMMAND_QUEUE, "a queue of the host has no size");
        return info.put<cl_uint>(*queue.size);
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

KI_API cl_int clSetDefaultDeviceCommandQueue(cl_context context, cl_device_id device, cl_command_queue handle) {
    return guard([&] {
        const Ref<Context> owner = get<Context>(context);
        check_device(device);
        const Ref<Queue> queue = get<Queue>(handle);
        require(queue->size && queue->context == owner, CL_INVALID_COMMAND_QUEUE,
                "it is no queue on the device in that context");
        owner->default_device_queue = handle;
    });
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
