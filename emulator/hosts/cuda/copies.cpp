// Copies and fills, and which of them the host waits for.
#include "hosts/cuda/device.hpp"
#include "hosts/cuda/memory.hpp"
#include "hosts/cuda/modules.hpp"
#include "hosts/cuda/streams.hpp"
#include "hosts/opencl/core/shared.hpp"
#include "hosts/opencl/core/transfers.hpp"

namespace ki::cuda {
namespace {

using opencl::Window;

/// Rows of bytes, as the program gives them.
struct Side {
    const void* pointer;
    std::size_t pitch = 0;
    std::size_t slice_pitch = 0;
};

bool lies_in(const Window& window, Sharing sharing) {
    return window.memory && window.memory->allocation->sharing == sharing;
}

Window window_for(const Side& side, const ir::Index& region, bool must_be_devices) {
    require(side.pointer != nullptr, cudaErrorInvalidValue, "a pointer is null");
    require(region[1] == 1 || region[0] <= side.pitch, cudaErrorInvalidPitchValue, "the width {} exceeds the pitch {}",
            region[0], side.pitch);
    Window window = context()->shared->window_at(side.pointer);
    // What follows registered memory is the host's.
    if (window.memory && !window.memory->allocation->pages && window.offset == window.memory->size)
        window = {.host = window.start()};
    window.row_step = side.pitch;
    window.slice_step = side.slice_pitch;
    require(window.memory || !must_be_devices, cudaErrorInvalidValue, "{} is not in the device's memory", side.pointer);
    const long double end = static_cast<long double>(window.offset) + region[0] +
                            (static_cast<long double>(region[1] - 1) * side.pitch) +
                            (static_cast<long double>(region[2] - 1) * side.slice_pitch);
    if (!window.memory || end <= window.memory->size) return window;
    const std::string message = fmt::format("{} is given bytes {} to {:.0f} of {}", opencl::current_call, window.offset,
                                            end - 1, window.memory->name());
    opencl::report_fault({findings::Kind::OutOfBounds,
                          {opencl::current_call},
                          message,
                          "the call fails; its size counts bytes, from the pointer on",
                          "",
                          window.memory->creation.get()});
    throw Error(cudaErrorInvalidValue, message);
}

/// `stream` is empty for a call without one. Those return early too, unless they end in the host's memory or start in
/// pinned memory.
void copy(const Side& to, const Side& from, const ir::Index& region, cudaMemcpyKind kind,
          std::optional<cudaStream_t> stream = {}) {
    require(kind >= cudaMemcpyHostToHost && kind <= cudaMemcpyDefault, cudaErrorInvalidMemcpyDirection,
            "there is no such kind of copy");
    if (std::ranges::min(region) == 0) return;
    const Window target = window_for(to, region, kind == cudaMemcpyHostToDevice || kind == cudaMemcpyDeviceToDevice);
    const Window source = window_for(from, region, kind == cudaMemcpyDeviceToHost || kind == cudaMemcpyDeviceToDevice);
    const bool waits =
        !target.memory ||
        (!stream && (!lies_in(target, Sharing::Device) || (source.memory && !lies_in(source, Sharing::Device))));
    if (!stream && !source.memory) wait_for(nullptr);

    // Pinned memory is the host's, which may not touch it while the copy is pending.
    const auto as_hosts = [&](const Window& window, unsigned access) {
        if (!lies_in(window, Sharing::Host)) return window;
        window.memory->note_use(access, window.bytes(region));
        return window.on_host();
    };
    run_in(stream.value_or(nullptr), "", [&] {
        opencl::transfer(as_hosts(target, ir::writing_access), as_hosts(source, 0), region, waits || !source.memory);
        if (!waits) guard_until_awaited(target.memory);
    });
    if (waits) wait_for(stream.value_or(nullptr));
}

void fill(const Side& to, int value, const ir::Index& region, std::optional<cudaStream_t> stream = {}) {
    if (std::ranges::min(region) == 0) return;
    const Window target = window_for(to, region, true);
    const auto byte = static_cast<std::byte>(value);
    run_in(stream.value_or(nullptr), "", [&] {
        if (target.memory->allocation->is_open) opencl::command_order().settle(target.on_host().bytes(region));
        opencl::transfer({target.memory.get(), target.bytes(region)}, {}, false,
                         [&] { opencl::fill(target, {&byte, 1}, region); });
        guard_until_awaited(target.memory);
    });
    if (!stream && !lies_in(target, Sharing::Device)) wait_for(nullptr);
}

Side side_of(const cudaPitchedPtr& all, const cudaPos& place = {}) {
    return {static_cast<const char*>(all.ptr) + place.x + (all.pitch * (place.y + (all.ysize * place.z))), all.pitch,
            all.pitch * all.ysize};
}

void copy_box(const cudaMemcpy3DParms* box, std::optional<cudaStream_t> stream = {}) {
    require(box != nullptr && box->srcArray == nullptr && box->dstArray == nullptr, cudaErrorInvalidValue,
            "the copy is not between pointers");
    copy(side_of(box->dstPtr, box->dstPos), side_of(box->srcPtr, box->srcPos),
         {box->extent.width, box->extent.height, box->extent.depth}, box->kind, stream);
}

Side in_variable(const void* symbol, std::size_t offset) {
    const Ref<Memory> memory = variable_at(symbol);
    require(offset <= memory->size, cudaErrorInvalidValue, "the offset {} is beyond {}", offset, memory->name());
    return {memory->data() + offset};
}

} // namespace
} // namespace ki::cuda

using namespace ki::cuda;

KI_API cudaError_t cudaMemcpy(void* target, const void* source, size_t size, cudaMemcpyKind kind) {
    return on_device([&] { copy({target}, {source}, {size, 1, 1}, kind); });
}
KI_API cudaError_t cudaMemcpyAsync(void* target, const void* source, size_t size, cudaMemcpyKind kind,
                                   cudaStream_t stream) {
    return on_device([&] { copy({target}, {source}, {size, 1, 1}, kind, stream); });
}

KI_API cudaError_t cudaMemcpyPeerAsync(void* target, int target_device, const void* source, int source_device,
                                       size_t size, cudaStream_t stream) {
    return on_device([&] {
        check_device(target_device | source_device);
        copy({target}, {source}, {size, 1, 1}, cudaMemcpyDeviceToDevice, stream);
    });
}

KI_API cudaError_t cudaMemcpyPeer(void* target, int target_device, const void* source, int source_device, size_t size) {
    return cudaMemcpyPeerAsync(target, target_device, source, source_device, size);
}

KI_API cudaError_t cudaMemcpy2D(void* target, size_t target_pitch, const void* source, size_t source_pitch,
                                size_t width, size_t height, cudaMemcpyKind kind) {
    return on_device([&] { copy({target, target_pitch}, {source, source_pitch}, {width, height, 1}, kind); });
}

KI_API cudaError_t cudaMemcpy2DAsync(void* target, size_t target_pitch, const void* source, size_t source_pitch,
                                     size_t width, size_t height, cudaMemcpyKind kind, cudaStream_t stream) {
    return on_device([&] { copy({target, target_pitch}, {source, source_pitch}, {width, height, 1}, kind, stream); });
}

KI_API cudaError_t cudaMemcpy3D(const cudaMemcpy3DParms* box) {
    return on_device([&] { copy_box(box); });
}
KI_API cudaError_t cudaMemcpy3DAsync(const cudaMemcpy3DParms* box, cudaStream_t stream) {
    return on_device([&] { copy_box(box, stream); });
}

KI_API cudaError_t cudaMemcpyToSymbol(const void* symbol, const void* source, size_t size, size_t offset,
                                      cudaMemcpyKind kind) {
    return on_device([&] { copy(in_variable(symbol, offset), {source}, {size, 1, 1}, kind); });
}

KI_API cudaError_t cudaMemcpyToSymbolAsync(const void* symbol, const void* source, size_t size, size_t offset,
                                           cudaMemcpyKind kind, cudaStream_t stream) {
    return on_device([&] { copy(in_variable(symbol, offset), {source}, {size, 1, 1}, kind, stream); });
}

KI_API cudaError_t cudaMemcpyFromSymbol(void* target, const void* symbol, size_t size, size_t offset,
                                        cudaMemcpyKind kind) {
    return on_device([&] { copy({target}, in_variable(symbol, offset), {size, 1, 1}, kind); });
}

KI_API cudaError_t cudaMemcpyFromSymbolAsync(void* target, const void* symbol, size_t size, size_t offset,
                                             cudaMemcpyKind kind, cudaStream_t stream) {
    return on_device([&] { copy({target}, in_variable(symbol, offset), {size, 1, 1}, kind, stream); });
}

KI_API cudaError_t cudaMemset(void* target, int value, size_t size) {
    return on_device([&] { fill({target}, value, {size, 1, 1}); });
}
KI_API cudaError_t cudaMemsetAsync(void* target, int value, size_t size, cudaStream_t stream) {
    return on_device([&] { fill({target}, value, {size, 1, 1}, stream); });
}
KI_API cudaError_t cudaMemset2D(void* target, size_t pitch, int value, size_t width, size_t height) {
    return on_device([&] { fill({target, pitch}, value, {width, height, 1}); });
}
KI_API cudaError_t cudaMemset2DAsync(void* target, size_t pitch, int value, size_t width, size_t height,
                                     cudaStream_t stream) {
    return on_device([&] { fill({target, pitch}, value, {width, height, 1}, stream); });
}
KI_API cudaError_t cudaMemset3D(cudaPitchedPtr target, int value, cudaExtent extent) {
    return on_device([&] { fill(side_of(target), value, {extent.width, extent.height, extent.depth}); });
}
