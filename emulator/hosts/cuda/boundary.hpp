// What the entry points of CUDA's runtime API share. Memory, launches and reports are those of the OpenCL driver's
// core.
#pragma once

#include "hosts/opencl/core/error.hpp"
#include "hosts/opencl/core/memory.hpp"
#include "hosts/opencl/core/reporter.hpp"

#include <cuda_runtime_api.h>

#include <functional>

#define KI_API extern "C" __attribute__((visibility("default")))

namespace ki::cuda {

// An Error's code is a cudaError_t, unless it is negative and so the core's own.
using opencl::Error;
using opencl::Memory;
using opencl::Ref;
using opencl::require;
using opencl::Sharing;

/// The body of an entry point. One runs at a time. Its failure becomes the thread's last error.
cudaError_t guard(const std::function<void()>& body, const char* call = __builtin_FUNCTION());

/// The same, for a call that uses the device, and so fails once a kernel has.
cudaError_t on_device(const std::function<void()>& body, const char* call = __builtin_FUNCTION());

/// Makes such calls fail from now on. cudaSuccess ends that.
void set_sticky_error(cudaError_t error);

/// For a result that a call passes through a pointer.
template <class T> T& output(T* pointer) {
    require(pointer != nullptr, cudaErrorInvalidValue, "the pointer for the result is null");
    return *pointer;
}

/// The one context, which is never destroyed.
const Ref<opencl::Context>& context();

} // namespace ki::cuda
