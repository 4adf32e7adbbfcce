#include "hosts/cuda/streams.hpp"

#include "hosts/opencl/core/device.hpp"

#include <map>

namespace ki::cuda {
namespace {

using opencl::command_order;
using session::VectorClock;

constexpr int greatest_priority = -5;

struct Stream {
    std::uint64_t number = 0;
    unsigned flags = 0;
    int priority = 0;
    VectorClock issued;
};

struct Event {
    unsigned flags = 0;
    VectorClock recorded;
    std::optional<std::uint64_t> time;
};

/// A handle is a number that is never used again.
struct State {
    Stream legacy{.number = 1};
    std::map<std::uintptr_t, Stream> streams;
    std::map<std::uintptr_t, Event> events;
    std::uintptr_t last_handle = 0x100;
    VectorClock on_blocking_streams; ///< The legacy stream follows these commands.
    VectorClock on_all_streams;
    bool has_per_thread_streams = false;
};

State& state() {
    static auto* const only = new State;
    return *only;
}

cudaStream_t create_stream(unsigned flags, int priority) {
    require(flags <= cudaStreamNonBlocking, cudaErrorInvalidValue, "the flags {:#x} have unknown bits", flags);
    const std::uintptr_t handle = ++state().last_handle;
    state().streams[handle] = {handle, flags, std::clamp(priority, greatest_priority, 0)};
    context()->has_parallel_commands = true;
    return std::bit_cast<cudaStream_t>(handle);
}

template <class Object> Object& find(std::map<std::uintptr_t, Object>& all, const void* handle) {
    const auto found = all.find(reinterpret_cast<std::uintptr_t>(handle));
    require(found != all.end(), cudaErrorInvalidResourceHandle, "the handle {} was never created, or is destroyed",
            handle);
    return found->second;
}

Stream& stream_for(cudaStream_t handle) {
    if (handle == cudaStreamPerThread || (handle == nullptr && state().has_per_thread_streams)) {
        thread_local cudaStream_t own = create_stream(cudaStreamDefault, 0);
        handle = own;
    }
    return handle == nullptr || handle == cudaStreamLegacy ? state().legacy : find(state().streams, handle);
}

/// Adds a step to a stream, which `extend` makes of all that precedes it. The legacy stream and the blocking ones
/// follow each other.
void issue(Stream& stream, const std::function<void(VectorClock&)>& extend) {
    const bool is_blocking = stream.flags != cudaStreamNonBlocking;
    if (is_blocking)
        stream.issued.join(&stream == &state().legacy ? state().on_blocking_streams : state().legacy.issued);
    command_order().follow_host(stream.issued);
    extend(stream.issued);
    if (is_blocking) state().on_blocking_streams.join(stream.issued);
    state().on_all_streams.join(stream.issued);
}

} // namespace

void run_in(cudaStream_t handle, const std::string& kernel, const std::function<void()>& action) {
    Stream& stream = stream_for(handle);
    const auto command = std::make_shared<session::Command>(
        session::Command{.call = opencl::current_call, .kernel = kernel, .queue = stream.number});
    if (++context()->commands <= opencl::always_traced_commands || context()->has_parallel_commands)
        command->stack.capture_native();
    issue(stream, [&](VectorClock& clock) {
        command->clock = clock;
        command_order().start(*command);
        clock = command->clock;
    });
    const opencl::Running running(command, context().get());
    action();
}

void wait_for(cudaStream_t handle) {
    const Stream& stream = stream_for(handle);
    command_order().wait(&stream == &state().legacy ? state().on_blocking_streams : stream.issued);
}

void wait_for_device() { command_order().wait(state().on_all_streams); }

void use_per_thread_streams() { state().has_per_thread_streams = true; }

} // namespace ki::cuda

using namespace ki::cuda;

KI_API cudaError_t cudaStreamCreateWithPriority(cudaStream_t* stream, unsigned flags, int priority) {
    return guard([&] { output(stream) = create_stream(flags, priority); });
}

KI_API cudaError_t cudaStreamCreateWithFlags(cudaStream_t* stream, unsigned flags) {
    return cudaStreamCreateWithPriority(stream, flags, 0);
}
KI_API cudaError_t cudaStreamCreate(cudaStream_t* stream) {
    return cudaStreamCreateWithFlags(stream, cudaStreamDefault);
}
KI_API cudaError_t cudaStreamDestroy(cudaStream_t stream) {
    return guard([&] { state().streams.erase(std::uintptr_t{find(state().streams, stream).number}); });
}
KI_API cudaError_t cudaStreamGetFlags(cudaStream_t stream, unsigned* flags) {
    return guard([&] { output(flags) = stream_for(stream).flags; });
}
KI_API cudaError_t cudaStreamGetPriority(cudaStream_t stream, int* priority) {
    return guard([&] { output(priority) = stream_for(stream).priority; });
}
KI_API cudaError_t cudaStreamGetId(cudaStream_t stream, unsigned long long* id) {
    return guard([&] { output(id) = stream_for(stream).number; });
}
KI_API cudaError_t cudaStreamIsCapturing(cudaStream_t /*stream*/, cudaStreamCaptureStatus* status) {
    return guard([&] { output(status) = cudaStreamCaptureStatusNone; });
}

/// A stream's attributes are hints for the caches and the scheduler.
KI_API cudaError_t cudaStreamSetAttribute(cudaStream_t stream, int /*attribute*/, const void* /*value*/) {
    return guard([&] { stream_for(stream); });
}

KI_API cudaError_t cudaDeviceGetStreamPriorityRange(int* least, int* greatest) {
    if (least != nullptr) *least = 0;
    if (greatest != nullptr) *greatest = greatest_priority;
    return cudaSuccess;
}

KI_API cudaError_t cudaStreamSynchronize(cudaStream_t stream) {
    return on_device([&] { wait_for(stream); });
}
KI_API cudaError_t cudaStreamQuery(cudaStream_t stream) {
    return on_device([&] { wait_for(stream); });
}

KI_API cudaError_t cudaStreamWaitEvent(cudaStream_t stream, cudaEvent_t event, unsigned /*flags*/) {
    return on_device([&] {
        issue(stream_for(stream), [&](VectorClock& clock) { clock.join(find(state().events, event).recorded); });
    });
}

/// The function runs at once, and so counts as the host's wait for the stream.
KI_API cudaError_t cudaLaunchHostFunc(cudaStream_t stream, cudaHostFn_t function, void* data) {
    const cudaError_t error = on_device([&] {
        require(function != nullptr, cudaErrorInvalidValue, "the function is null");
        issue(stream_for(stream), [](VectorClock& clock) { command_order().wait(clock); });
    });
    if (error == cudaSuccess) function(data);
    return error;
}

KI_API cudaError_t cudaStreamAddCallback(cudaStream_t stream, cudaStreamCallback_t callback, void* data,
                                         unsigned /*flags*/) {
    std::function<void()> call = [=] { callback(stream, cudaSuccess, data); };
    return cudaLaunchHostFunc(
        stream, callback == nullptr ? nullptr : +[](void* own) { (*static_cast<std::function<void()>*>(own))(); },
        &call);
}

KI_API cudaError_t cudaEventCreateWithFlags(cudaEvent_t* event, unsigned flags) {
    return guard([&] {
        output(event) = std::bit_cast<cudaEvent_t>(++state().last_handle);
        state().events[state().last_handle].flags = flags;
    });
}

KI_API cudaError_t cudaEventCreate(cudaEvent_t* event) { return cudaEventCreateWithFlags(event, cudaEventDefault); }

KI_API cudaError_t cudaEventDestroy(cudaEvent_t event) {
    return guard([&] {
        find(state().events, event);
        state().events.erase(reinterpret_cast<std::uintptr_t>(event));
    });
}

KI_API cudaError_t cudaEventRecord(cudaEvent_t handle, cudaStream_t stream) {
    return on_device([&] {
        Event& event = find(state().events, handle);
        issue(stream_for(stream), [&](const VectorClock& clock) { event.recorded = clock; });
        event.time = ki::opencl::now();
    });
}

KI_API cudaError_t cudaEventRecordWithFlags(cudaEvent_t event, cudaStream_t stream, unsigned /*flags*/) {
    return cudaEventRecord(event, stream);
}
KI_API cudaError_t cudaEventSynchronize(cudaEvent_t event) {
    return on_device([&] { command_order().wait(find(state().events, event).recorded); });
}
KI_API cudaError_t cudaEventQuery(cudaEvent_t event) { return cudaEventSynchronize(event); }

KI_API cudaError_t cudaEventElapsedTime(float* milliseconds, cudaEvent_t start, cudaEvent_t end) {
    return guard([&] {
        const auto time_of = [](cudaEvent_t handle) {
            const Event& event = find(state().events, handle);
            require(event.time && (event.flags & cudaEventDisableTiming) == 0, cudaErrorInvalidResourceHandle,
                    "an event is not recorded, or has no timing");
            return static_cast<double>(*event.time);
        };
        output(milliseconds) = static_cast<float>((time_of(end) - time_of(start)) / 1e6);
    });
}
