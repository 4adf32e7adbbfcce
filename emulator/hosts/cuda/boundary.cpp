#include "hosts/cuda/boundary.hpp"

#include "hosts/cuda/memory.hpp"
#include "hosts/opencl/core/device.hpp"
#include "hosts/opencl/core/shared.hpp"

#include <mutex>

namespace ki::opencl {

// No handle of the core's reaches a CUDA program.
const void* dispatch_table() { return nullptr; }

const Vocabulary& vocabulary() {
    constexpr const char* across_streams =
        "use one stream for both, or record an event after (1) and have the stream of (2) wait for it; cudaMemset, and "
        "a "
        "cudaMemcpy to the device from pageable or device memory, may return before they end";
    static constexpr Vocabulary words{
        .order = {across_streams, across_streams, across_streams,
                  "wait first, with cudaStreamSynchronize, cudaEventSynchronize or cudaDeviceSynchronize"},
        .copy = "copy it with cudaMemcpy, or allocate it with cudaMallocManaged",
        .unified = {"pinned allocation", "device allocation", "managed allocation"}};
    return words;
}

} // namespace ki::opencl

namespace ki::cuda {
namespace {

struct ErrorRow {
    cudaError_t error;
    const char* name;
    const char* text;
};

constexpr std::array error_rows{
#define KI_ERROR(name, number, text) ErrorRow{name, #name, text},
#include <errors.def>
};

ErrorRow row_of(cudaError_t error) {
    const auto* const row = std::ranges::find(error_rows, error, &ErrorRow::error);
    return row == error_rows.end() ? ErrorRow{error, "unrecognized error code", "unrecognized error code"} : *row;
}

thread_local cudaError_t last_error = cudaSuccess;
std::atomic<cudaError_t> sticky_error = cudaSuccess;

cudaError_t attempt(const std::function<void()>& body, const char* call) {
    try {
        opencl::check_options();
        body();
        return cudaSuccess;
    } catch (const Error& failure) {
        const cudaError_t error = failure.code < 0 ? cudaErrorInvalidValue : static_cast<cudaError_t>(failure.code);
        if (opencl::options().explains_errors)
            opencl::process_log().say(fmt::format("{} returns {}: {}", call, row_of(error).name, failure.what()));
        return error;
    } catch (const std::bad_alloc&) {
        return cudaErrorMemoryAllocation;
    } catch (const std::exception& failure) {
        opencl::process_log().add_failure(fmt::format("{} fails: {}", call, failure.what()));
        return cudaErrorNotSupported;
    }
}

} // namespace

cudaError_t guard(const std::function<void()>& body, const char* call) {
    static std::mutex mutex;
    const std::scoped_lock lock(mutex);
    opencl::current_call = call;
    const cudaError_t error = attempt(body, call);
    if (error != cudaSuccess) last_error = error;
    return error;
}

cudaError_t on_device(const std::function<void()>& body, const char* call) {
    return guard(
        [&] {
            require(sticky_error == cudaSuccess, sticky_error, "an earlier kernel has failed");
            const UnguardedMemory unguarded;
            body();
        },
        call);
}

void set_sticky_error(cudaError_t error) { sticky_error = error; }

const Ref<opencl::Context>& context() {
    static const auto* const only = [] {
        auto* const made = new Ref<opencl::Context>(std::make_shared<opencl::Context>());
        (*made)->shared = std::make_shared<opencl::SharedMemory>();
        return made;
    }();
    return *only;
}

} // namespace ki::cuda

using namespace ki::cuda;

KI_API cudaError_t cudaGetLastError() {
    return std::exchange(last_error, last_error == sticky_error ? last_error : cudaSuccess);
}
KI_API cudaError_t cudaPeekAtLastError() { return last_error; }
KI_API const char* cudaGetErrorName(cudaError_t error) { return row_of(error).name; }
KI_API const char* cudaGetErrorString(cudaError_t error) { return row_of(error).text; }
