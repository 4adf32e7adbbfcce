#include "hosts/cuda/device.hpp"

#include "hosts/cuda/memory.hpp"
#include "hosts/cuda/modules.hpp"
#include "hosts/cuda/streams.hpp"
#include "hosts/opencl/core/device.hpp"

#include <cstring>

namespace ki::cuda {
namespace {

constexpr int version = 13000;

/// cudaDeviceProp as CUDA 13 has it.
struct NewProperties {
#define KI_PROPERTY(type, name, extent) type name extent;
#define KI_OLD_PROPERTY(type, name, extent)
#include <properties.def>
};

unsigned device_flags = 0;

/// They are kept for the program to read back, and limit nothing.
std::array<std::size_t, 7> limits{1024, std::size_t{1} << 20U, std::size_t{8} << 20U};

std::size_t& limit_at(int limit) {
    require(limit >= 0 && limit < std::ssize(limits), cudaErrorUnsupportedLimit, "there is no limit {}", limit);
    return limits.at(static_cast<std::size_t>(limit));
}

cudaError_t hint(const char* call = __builtin_FUNCTION()) {
    return guard([] {}, call);
}

} // namespace

cudaDeviceProp properties() {
    constexpr int registers = 65536;
    constexpr int kilohertz = 1'000'000;
    const unsigned architecture = newest_loaded_architecture();
    const std::size_t shared = std::size_t{architecture >= 80 ? 99U : 64U} << 10U;
    const auto threads = static_cast<int>(opencl::options().max_group_size);
    return {.name = "ki-emu",
            .totalGlobalMem = opencl::options().global_memory,
            .sharedMemPerBlock = std::size_t{48} << 10U,
            .regsPerBlock = registers,
            .warpSize = ir::warp_size,
            .memPitch = INT32_MAX,
            .maxThreadsPerBlock = threads,
            .maxThreadsDim = {threads, threads, 64},
            .maxGridSize = {INT32_MAX, 65535, 65535},
            .clockRate = kilohertz,
            .totalConstMem = std::size_t{64} << 10U,
            .major = static_cast<int>(architecture / 10),
            .minor = static_cast<int>(architecture % 10),
            .textureAlignment = pitch_alignment,
            .texturePitchAlignment = 32,
            .deviceOverlap = 1,
            .multiProcessorCount = ir::multiprocessors,
            .canMapHostMemory = 1,
            .concurrentKernels = 1,
            .asyncEngineCount = 2,
            .unifiedAddressing = 1,
            .memoryClockRate = kilohertz,
            .memoryBusWidth = 64,
            .l2CacheSize = 1 << 20,
            .maxThreadsPerMultiProcessor = ir::max_group_size,
            .streamPrioritiesSupported = 1,
            .sharedMemPerMultiprocessor = shared,
            .regsPerMultiprocessor = registers,
            .managedMemory = 1,
            .singleToDoublePrecisionPerfRatio = 2,
            .concurrentManagedAccess = 1,
            .canUseHostPointerForRegisteredMem = 1,
            .cooperativeLaunch = 1,
            .sharedMemPerBlockOptin = shared,
            .maxBlocksPerMultiProcessor = 16,
            .hostRegisterSupported = 1,
            .memoryPoolsSupported = 1};
}

void check_device(int device) {
    require(device == 0, cudaErrorInvalidDevice, "there is only device 0, and no device {}", device);
}

} // namespace ki::cuda

using namespace ki::cuda;

KI_API cudaError_t cudaGetDeviceProperties_v2(cudaDeviceProp* result, int device) {
    return guard([&] {
        check_device(device);
        output(result) = properties();
    });
}

#undef cudaGetDeviceProperties
KI_API cudaError_t cudaGetDeviceProperties(NewProperties* result, int device) {
    return guard([&] {
        check_device(device);
        const cudaDeviceProp own = properties();
        output(result) = {};
#define KI_PROPERTY(type, name, ...) std::memcpy(&result->name, &own.name, sizeof own.name);
#define KI_OLD_PROPERTY(...)
#include <properties.def>
    });
}

/// An attribute without a row is of a feature that the device lacks.
KI_API cudaError_t cudaDeviceGetAttribute(int* value, cudaDeviceAttr attribute, int device) {
    return guard([&] {
        check_device(device);
        const cudaDeviceProp own = properties();
        output(value) = 0;
#define KI_ATTRIBUTE(name, number, member)                                                                             \
    if (attribute == (name)) *value = static_cast<int>(own.member);
#include <attributes.def>
    });
}

KI_API cudaError_t cudaGetDeviceCount(int* count) {
    return guard([&] { output(count) = 1; });
}
KI_API cudaError_t cudaGetDevice(int* device) {
    return guard([&] { output(device) = 0; });
}
KI_API cudaError_t cudaChooseDevice(int* device, const cudaDeviceProp* /*properties*/) { return cudaGetDevice(device); }
KI_API cudaError_t cudaSetDevice(int device) {
    return guard([&] { check_device(device); });
}
KI_API cudaError_t cudaSetDeviceFlags(unsigned flags) {
    return guard([&] { device_flags = flags; });
}
KI_API cudaError_t cudaGetDeviceFlags(unsigned* flags) {
    return guard([&] { output(flags) = device_flags | cudaDeviceMapHost; });
}
KI_API cudaError_t cudaDeviceSetLimit(cudaLimit limit, size_t value) {
    return guard([&] { limit_at(limit) = value; });
}
KI_API cudaError_t cudaDeviceGetLimit(size_t* value, cudaLimit limit) {
    return guard([&] { output(value) = limit_at(limit); });
}
KI_API cudaError_t cudaDriverGetVersion(int* result) {
    return guard([&] { output(result) = version; });
}
KI_API cudaError_t cudaRuntimeGetVersion(int* result) { return cudaDriverGetVersion(result); }

KI_API cudaError_t cudaDeviceSetCacheConfig(cudaFuncCache /*preference*/) { return hint(); }
KI_API cudaError_t cudaDeviceSetSharedMemConfig(cudaSharedMemConfig /*banks*/) { return hint(); }
KI_API cudaError_t cudaCtxResetPersistingL2Cache() { return hint(); }
KI_API cudaError_t cudaProfilerStart() { return hint(); }
KI_API cudaError_t cudaProfilerStop() { return hint(); }

KI_API cudaError_t cudaDeviceCanAccessPeer(int* can, int device, int peer) {
    return guard([&] {
        check_device(device | peer);
        output(can) = 0;
    });
}

KI_API cudaError_t cudaDeviceDisablePeerAccess(int /*peer*/) {
    return guard([] { throw Error(cudaErrorInvalidDevice, "the device has no peer"); });
}

KI_API cudaError_t cudaDeviceEnablePeerAccess(int peer, unsigned /*flags*/) {
    return cudaDeviceDisablePeerAccess(peer);
}
KI_API cudaError_t cudaDeviceGetP2PAttribute(int* /*value*/, int /*attribute*/, int /*device*/, int peer) {
    return cudaDeviceDisablePeerAccess(peer);
}

KI_API cudaError_t cudaDeviceSynchronize() { return on_device(wait_for_device); }
KI_API cudaError_t cudaThreadSynchronize() { return on_device(wait_for_device); }

KI_API cudaError_t cudaDeviceReset() {
    set_sticky_error(cudaSuccess);
    return on_device([] {
        wait_for_device();
        forget_variables();
        free_all();
    });
}
