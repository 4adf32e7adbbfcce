#include "hosts/opencl/core/event.hpp"

#include "hosts/opencl/api/info.hpp"

using namespace ki::opencl;

namespace {

void describe(const Event& event, cl_event_info name, const Info& info) {
    switch (name) {
    case CL_EVENT_COMMAND_QUEUE: return info.handle(event.queue ? event.queue->handle() : nullptr);
    case CL_EVENT_CONTEXT: return info.handle(event.context->handle());
    case CL_EVENT_COMMAND_TYPE: return info.put<cl_command_type>(event.type);
    case CL_EVENT_COMMAND_EXECUTION_STATUS: return info.put<cl_int>(event.status());
    case CL_EVENT_REFERENCE_COUNT: return info.put<cl_uint>(event.references());
    default: Info::unknown(name);
    }
}

void describe_times(const Event& event, cl_profiling_info name, const Info& info) {
    require(event.queue && (event.queue->flags & CL_QUEUE_PROFILING_ENABLE) != 0, CL_PROFILING_INFO_NOT_AVAILABLE,
            "the event is not of a queue with CL_QUEUE_PROFILING_ENABLE");
    require(event.status() == CL_COMPLETE, CL_PROFILING_INFO_NOT_AVAILABLE, "the command is not complete");
    switch (name) {
    case CL_PROFILING_COMMAND_QUEUED: return info.put<cl_ulong>(event.time_of(CL_QUEUED));
    case CL_PROFILING_COMMAND_SUBMIT: return info.put<cl_ulong>(event.time_of(CL_SUBMITTED));
    case CL_PROFILING_COMMAND_START: return info.put<cl_ulong>(event.time_of(CL_RUNNING));
    case CL_PROFILING_COMMAND_END:
    case CL_PROFILING_COMMAND_COMPLETE: return info.put<cl_ulong>(event.time_of(CL_COMPLETE));
    default: Info::unknown(name);
    }
}

} // namespace

KI_API cl_event clCreateUserEvent(cl_context context, cl_int* error) {
    return create(error, [&] { return make_member<Event>(get<Context>(context))->publish(); });
}

KI_API cl_int clSetUserEventStatus(cl_event handle, cl_int status) {
    return guard([&] {
        const Ref<Event> event = get<Event>(handle);
        require(!event->queue, CL_INVALID_EVENT, "the event is no user event");
        require(status <= CL_COMPLETE, CL_INVALID_VALUE, "the status must be CL_COMPLETE or negative, not {}", status);
        event->set_status(status);
    });
}

KI_API cl_int clWaitForEvents(cl_uint count, const cl_event* handles) {
    return guard([&] {
        require(count > 0 && handles != nullptr, CL_INVALID_VALUE, "there is no event");
        std::vector<Ref<Event>> events;
        for (cl_event handle : std::span(handles, count)) {
            events.push_back(get<Event>(handle));
            require(events.back()->context == events[0]->context, CL_INVALID_CONTEXT,
                    "the events belong to different contexts");
        }
        cl_int worst = CL_COMPLETE;
        for (const Ref<Event>& event : events) worst = std::min(worst, event->wait());
        if (worst != CL_COMPLETE)
            throw Error(CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST, "a command has failed with " + error_name(worst));
    });
}

KI_API cl_int clSetEventCallback(cl_event handle, cl_int status, void(CL_CALLBACK* callback)(cl_event, cl_int, void*),
                                 void* user_data) {
    return guard([&] {
        const Ref<Event> event = get<Event>(handle);
        require(callback != nullptr, CL_INVALID_VALUE, "the callback is null");
        require(status >= CL_COMPLETE && status <= CL_SUBMITTED, CL_INVALID_VALUE,
                "a callback is for CL_SUBMITTED, CL_RUNNING or CL_COMPLETE");
        event->add_callback(status, [=](cl_int reached) { callback(handle, reached, user_data); });
    });
}

KI_API cl_int clRetainEvent(cl_event event) {
    return guard([&] { get<Event>(event)->retain(); });
}

KI_API cl_int clReleaseEvent(cl_event event) {
    return guard([&] { get<Event>(event)->release(); });
}

KI_API cl_int clGetEventInfo(cl_event event, cl_event_info name, size_t capacity, void* value, size_t* size) {
    return guard([&] { describe(*get<Event>(event), name, {capacity, value, size}); });
}

KI_API cl_int clGetEventProfilingInfo(cl_event event, cl_profiling_info name, size_t capacity, void* value,
                                      size_t* size) {
    return guard([&] { describe_times(*get<Event>(event), name, {capacity, value, size}); });
}
