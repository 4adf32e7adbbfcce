// CUDA's runtime API with its overloads for C++, for a machine without NVIDIA's headers.
#pragma once

#include "cuda_runtime_api.h"

#define __CUDA_RUNTIME_H__

static __inline__ struct cudaPitchedPtr make_cudaPitchedPtr(void* pointer, size_t pitch, size_t width, size_t height) {
    const struct cudaPitchedPtr made = {pointer, pitch, width, height};
    return made;
}

static __inline__ struct cudaExtent make_cudaExtent(size_t width, size_t height, size_t depth) {
    const struct cudaExtent made = {width, height, depth};
    return made;
}

static __inline__ struct cudaPos make_cudaPos(size_t x, size_t y, size_t z) {
    const struct cudaPos made = {x, y, z};
    return made;
}

#ifdef __cplusplus

template <class T> cudaError_t cudaMalloc(T** pointer, size_t size) { return cudaMalloc((void**)pointer, size); }
template <class T> cudaError_t cudaMallocPitch(T** pointer, size_t* pitch, size_t width, size_t height) {
    return cudaMallocPitch((void**)pointer, pitch, width, height);
}
template <class T> cudaError_t cudaMallocManaged(T** pointer, size_t size, unsigned flags = cudaMemAttachGlobal) {
    return cudaMallocManaged((void**)pointer, size, flags);
}
template <class T> cudaError_t cudaHostAlloc(T** pointer, size_t size, unsigned flags) {
    return cudaHostAlloc((void**)pointer, size, flags);
}
template <class T> cudaError_t cudaMallocHost(T** pointer, size_t size, unsigned flags = 0) {
    return cudaHostAlloc((void**)pointer, size, flags);
}
template <class T> cudaError_t cudaMallocAsync(T** pointer, size_t size, cudaStream_t stream) {
    return cudaMallocAsync((void**)pointer, size, stream);
}
template <class T> cudaError_t cudaHostGetDevicePointer(T** on_device, void* on_host, unsigned flags) {
    return cudaHostGetDevicePointer((void**)on_device, on_host, flags);
}

inline cudaError_t cudaEventCreate(cudaEvent_t* event, unsigned flags) {
    return cudaEventCreateWithFlags(event, flags);
}

template <class T> cudaError_t cudaGetSymbolAddress(void** pointer, const T& symbol) {
    return cudaGetSymbolAddress(pointer, (const void*)&symbol);
}
template <class T> cudaError_t cudaGetSymbolSize(size_t* size, const T& symbol) {
    return cudaGetSymbolSize(size, (const void*)&symbol);
}

template <class T>
cudaError_t cudaMemcpyToSymbol(const T& symbol, const void* source, size_t size, size_t offset = 0,
                               cudaMemcpyKind kind = cudaMemcpyHostToDevice) {
    return cudaMemcpyToSymbol((const void*)&symbol, source, size, offset, kind);
}

template <class T>
cudaError_t cudaMemcpyToSymbolAsync(const T& symbol, const void* source, size_t size, size_t offset = 0,
                                    cudaMemcpyKind kind = cudaMemcpyHostToDevice, cudaStream_t stream = 0) {
    return cudaMemcpyToSymbolAsync((const void*)&symbol, source, size, offset, kind, stream);
}

template <class T>
cudaError_t cudaMemcpyFromSymbol(void* target, const T& symbol, size_t size, size_t offset = 0,
                                 cudaMemcpyKind kind = cudaMemcpyDeviceToHost) {
    return cudaMemcpyFromSymbol(target, (const void*)&symbol, size, offset, kind);
}

template <class T>
cudaError_t cudaMemcpyFromSymbolAsync(void* target, const T& symbol, size_t size, size_t offset = 0,
                                      cudaMemcpyKind kind = cudaMemcpyDeviceToHost, cudaStream_t stream = 0) {
    return cudaMemcpyFromSymbolAsync(target, (const void*)&symbol, size, offset, kind, stream);
}

template <class T>
cudaError_t cudaLaunchKernel(T* kernel, dim3 grid, dim3 block, void** arguments, size_t shared = 0,
                             cudaStream_t stream = 0) {
    return cudaLaunchKernel((const void*)kernel, grid, block, arguments, shared, stream);
}

template <class T>
cudaError_t cudaLaunchCooperativeKernel(T* kernel, dim3 grid, dim3 block, void** arguments, size_t shared = 0,
                                        cudaStream_t stream = 0) {
    return cudaLaunchCooperativeKernel((const void*)kernel, grid, block, arguments, shared, stream);
}

template <class... Parameters, class... Arguments>
cudaError_t cudaLaunchKernelEx(const cudaLaunchConfig_t* configuration, void (*kernel)(Parameters...),
                               Arguments&&... given) {
    return [&](Parameters... converted) {
        void* arguments[] = {(void*)&converted..., nullptr};
        return cudaLaunchKernelExC(configuration, (const void*)kernel, arguments);
    }(static_cast<Arguments&&>(given)...);
}

template <class T> cudaError_t cudaFuncGetAttributes(cudaFuncAttributes* attributes, T* kernel) {
    return cudaFuncGetAttributes(attributes, (const void*)kernel);
}
template <class T> cudaError_t cudaFuncSetAttribute(T* kernel, cudaFuncAttribute attribute, int value) {
    return cudaFuncSetAttribute((const void*)kernel, attribute, value);
}
template <class T> cudaError_t cudaFuncSetCacheConfig(T* kernel, cudaFuncCache preference) {
    return cudaFuncSetCacheConfig((const void*)kernel, preference);
}

template <class T>
cudaError_t cudaOccupancyMaxActiveBlocksPerMultiprocessor(int* blocks, T* kernel, int block_size, size_t shared) {
    return cudaOccupancyMaxActiveBlocksPerMultiprocessor(blocks, (const void*)kernel, block_size, shared);
}

// Only shared memory and the count of threads limit occupancy here, so the largest block is the best.
template <class T>
cudaError_t cudaOccupancyMaxPotentialBlockSize(int* grid_size, int* block_size, T* kernel, size_t shared = 0,
                                               int limit = 0) {
    cudaFuncAttributes attributes = {};
    int blocks = 0;
    cudaError_t error = cudaFuncGetAttributes(&attributes, kernel);
    *block_size = limit > 0 && limit < attributes.maxThreadsPerBlock ? limit : attributes.maxThreadsPerBlock;
    if (!error) error = cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, kernel, *block_size, shared);
    if (!error) error = cudaDeviceGetAttribute(grid_size, cudaDevAttrMultiProcessorCount, 0);
    if (!error) *grid_size *= blocks;
    return error;
}

#endif
