#include "hosts/cuda/memory.hpp"

#include "hosts/cuda/device.hpp"
#include "hosts/cuda/streams.hpp"
#include "hosts/opencl/core/device.hpp"
#include "hosts/opencl/core/shared.hpp"
#include "runtime/device.hpp"

#include <unistd.h>

#include <set>

namespace ki::cuda {
namespace {

using opencl::command_order;
using opencl::SharedMemory;

struct State {
    std::uint64_t used = 0; ///< Of the device's memory.
    std::map<const void*, Ref<Memory>> registered;
    std::set<Ref<Memory>> unawaited;
    pid_t process = getpid();
};

std::atomic<State*> started = nullptr;

State& state() {
    static auto* const only = started = new State;
    return *only;
}

SharedMemory& shared() { return *context()->shared; }

void* allocate_or_null(Sharing sharing, std::size_t size) {
    return size == 0 ? nullptr : allocate(sharing, size)->data();
}

std::size_t product(std::size_t a, std::size_t b) {
    require(!__builtin_mul_overflow(a, b, &a), cudaErrorMemoryAllocation, "the size overflows");
    return a;
}

std::size_t pitch_for(std::size_t width) { return (width + pitch_alignment - 1) / pitch_alignment * pitch_alignment; }

/// One kind of call frees pinned memory, and another all else.
void release(void* pointer, bool is_pinned) {
    const Ref<Memory> memory = shared().find(reinterpret_cast<std::uintptr_t>(pointer)).memory;
    require(!memory || (memory->variable.empty() && (memory->allocation->sharing == Sharing::Host) == is_pinned),
            cudaErrorInvalidValue, "this call does not free {}", memory ? memory->name() : "");
    shared().free(pointer);
    if (!memory) return;
    state().unawaited.erase(memory);
    if (memory->allocation->sharing == Sharing::Device) state().used -= memory->size;
}

void release_after_all(void* pointer, bool is_pinned) {
    if (pointer != nullptr) wait_for_device();
    release(pointer, is_pinned);
}

bool is_allocated(const Memory& memory) { return memory.variable.empty() && memory.allocation->pages; }

/// It runs after the program's own destructors, and before the last report.
__attribute__((destructor)) void report_leaks() {
    if (started == nullptr || state().process != getpid() || !opencl::options().reports_leaks) return;
    for (const Ref<Memory>& memory : shared().all())
        if (is_allocated(*memory))
            opencl::report_fault({.kind = findings::Kind::LeakedObject,
                                  .names = {"allocation"},
                                  .message = "the program exits without freeing " + memory->name(),
                                  .help = "free each allocation once",
                                  .stack = memory->creation.get()});
}

} // namespace

Ref<Memory> allocate(Sharing sharing, std::size_t size) {
    const std::uint64_t room =
        sharing == Sharing::Device ? opencl::options().global_memory - state().used : runtime::max_buffer_size;
    require(size <= room, cudaErrorMemoryAllocation, "{} bytes are asked for, and {} are left; see --global-memory",
            size, room);
    Ref<Memory> memory = shared().allocate(sharing, CL_MEM_READ_WRITE, size);
    memory->allocation->is_watched = sharing != Sharing::Device && command_order().is_on();
    if (sharing == Sharing::Device) state().used += size;
    return memory;
}

Ref<Memory> adopt(void* pointer, std::size_t size, Sharing sharing) {
    auto memory = std::make_shared<Memory>();
    memory->flags = CL_MEM_READ_WRITE | CL_MEM_USE_HOST_PTR;
    memory->size = size;
    memory->allocate(pointer, sharing);
    memory->creation = std::make_shared<session::HostStack>(session::HostStack::capture());
    shared().add_buffer(memory);
    return memory;
}

void free_all() {
    state().registered.clear();
    for (const Ref<Memory>& memory : shared().all())
        if (memory->allocation->pages) shared().free(memory->data());
    state().unawaited.clear();
    state().used = 0;
}

void guard_until_awaited(const Ref<Memory>& memory) {
    if (!memory || !memory->allocation->is_watched) return;
    opencl::Running::current->command->stack.capture_native();
    state().unawaited.insert(memory);
}

UnguardedMemory::UnguardedMemory() {
    for (const Ref<Memory>& memory : state().unawaited) memory->allocation->pages->lift_guard();
}

UnguardedMemory::~UnguardedMemory() {
    std::erase_if(state().unawaited, [](const Ref<Memory>& memory) {
        return !command_order().has_unawaited_writes(memory->allocation->uses);
    });
    for (const Ref<Memory>& memory : state().unawaited)
        memory->allocation->pages->guard([memory](std::int64_t offset, const session::HostStack& stack) {
            command_order().check_host_access(memory->allocation->uses, static_cast<std::uint64_t>(offset),
                                              {memory->name(), 0, memory->creation.get()}, stack);
        });
}

} // namespace ki::cuda

using namespace ki::cuda;

KI_API cudaError_t cudaMalloc(void** pointer, size_t size) {
    return on_device([&] { output(pointer) = allocate_or_null(Sharing::Device, size); });
}
KI_API cudaError_t cudaMallocManaged(void** pointer, size_t size, unsigned /*flags*/) {
    return on_device([&] { output(pointer) = allocate_or_null(Sharing::Migrating, size); });
}
KI_API cudaError_t cudaMallocHost(void** pointer, size_t size) {
    return on_device([&] { output(pointer) = allocate_or_null(Sharing::Host, size); });
}
KI_API cudaError_t cudaHostAlloc(void** pointer, size_t size, unsigned /*flags*/) {
    return cudaMallocHost(pointer, size);
}

KI_API cudaError_t cudaMallocPitch(void** pointer, size_t* pitch, size_t width, size_t height) {
    return on_device([&] {
        output(pointer) = allocate_or_null(Sharing::Device, product(output(pitch) = pitch_for(width), height));
    });
}

KI_API cudaError_t cudaMalloc3D(cudaPitchedPtr* pointer, cudaExtent extent) {
    return on_device([&] {
        const std::size_t pitch = pitch_for(extent.width);
        output(pointer) = {allocate_or_null(Sharing::Device, product(product(pitch, extent.height), extent.depth)),
                           pitch, extent.width, extent.height};
    });
}

/// It counts as a write, so that a use on another stream has to follow it.
KI_API cudaError_t cudaMallocAsync(void** pointer, size_t size, cudaStream_t stream) {
    return on_device([&] {
        run_in(stream, "", [&] {
            output(pointer) = nullptr;
            if (size == 0) return;
            const Ref<Memory> memory = allocate(Sharing::Device, size);
            memory->note_use(ki::ir::writing_access, memory->all_bytes());
            *pointer = memory->data();
        });
    });
}

KI_API cudaError_t cudaFree(void* pointer) {
    return on_device([&] { release_after_all(pointer, false); });
}
KI_API cudaError_t cudaFreeHost(void* pointer) {
    return on_device([&] { release_after_all(pointer, true); });
}
KI_API cudaError_t cudaFreeAsync(void* pointer, cudaStream_t stream) {
    return on_device([&] { run_in(stream, "", [&] { release(pointer, false); }); });
}

KI_API cudaError_t cudaHostRegister(void* pointer, size_t size, unsigned /*flags*/) {
    return on_device([&] {
        require(pointer != nullptr && size != 0, cudaErrorInvalidValue, "there is nothing to register");
        for (const Ref<Memory>& other : shared().all())
            require(other->data() + other->size <= pointer || static_cast<std::byte*>(pointer) + size <= other->data(),
                    cudaErrorHostMemoryAlreadyRegistered, "the memory overlaps {}", other->name());
        state().registered[pointer] = adopt(pointer, size, Sharing::Host);
    });
}

KI_API cudaError_t cudaHostUnregister(void* pointer) {
    return on_device([&] {
        wait_for_device();
        require(state().registered.erase(pointer) != 0, cudaErrorHostMemoryNotRegistered,
                "the memory is not registered");
    });
}

KI_API cudaError_t cudaPointerGetAttributes(cudaPointerAttributes* attributes, const void* pointer) {
    return guard([&] {
        void* const own = const_cast<void*>(pointer);
        const SharedMemory::Found found = shared().find(reinterpret_cast<std::uintptr_t>(pointer));
        const Sharing sharing = found.memory && found.is_inside() ? found.memory->allocation->sharing : Sharing::None;
        output(attributes) = {cudaMemoryTypeUnregistered, -2, nullptr, own};
        if (sharing == Sharing::Device) *attributes = {cudaMemoryTypeDevice, 0, own, nullptr};
        else if (sharing != Sharing::None)
            *attributes = {sharing == Sharing::Host ? cudaMemoryTypeHost : cudaMemoryTypeManaged, 0, own, own};
    });
}

KI_API cudaError_t cudaHostGetDevicePointer(void** on_device, void* on_host, unsigned /*flags*/) {
    return guard([&] {
        require(shared().window_at(on_host).memory != nullptr, cudaErrorInvalidValue, "the memory is not pinned");
        output(on_device) = on_host;
    });
}

KI_API cudaError_t cudaMemGetInfo(size_t* available, size_t* total) {
    return guard([&] { output(available) = (output(total) = ki::opencl::options().global_memory) - state().used; });
}

// The next three only say where memory should lie. CUDA 13 has other parameters after the size.

KI_API cudaError_t cudaMemPrefetchAsync(const void* pointer, size_t /*size*/, int /*device*/, cudaStream_t /*stream*/) {
    return guard([&] {
        const Ref<Memory> memory = shared().window_at(pointer).memory;
        require(memory && memory->allocation->sharing == Sharing::Migrating, cudaErrorInvalidValue,
                "the memory is not managed");
    });
}

KI_API cudaError_t cudaMemAdvise(const void* pointer, size_t size, cudaMemoryAdvise /*advice*/, int device) {
    return cudaMemPrefetchAsync(pointer, size, device);
}
KI_API cudaError_t cudaStreamAttachMemAsync(cudaStream_t /*stream*/, void* pointer, size_t size, unsigned /*flags*/) {
    return cudaMemPrefetchAsync(pointer, size, 0);
}

// The one pool keeps no memory, so its attributes mean nothing.

KI_API cudaError_t cudaDeviceGetDefaultMemPool(cudaMemPool_t* pool, int device) {
    return guard([&] {
        check_device(device);
        output(pool) = reinterpret_cast<cudaMemPool_t>(&state());
    });
}

KI_API cudaError_t cudaMemPoolSetAttribute(cudaMemPool_t pool, cudaMemPoolAttr /*attribute*/, void* /*value*/) {
    return guard([&] {
        require(pool == reinterpret_cast<cudaMemPool_t>(&state()), cudaErrorInvalidValue, "there is no such pool");
    });
}

KI_API cudaError_t cudaMemPoolSetAccess(cudaMemPool_t pool, const void* /*peers*/, size_t /*count*/) {
    return cudaMemPoolSetAttribute(pool, cudaMemPoolAttrReleaseThreshold, nullptr);
}
