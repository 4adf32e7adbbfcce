// What every CUDA source sees without an #include. It works over NVIDIA's headers and over those in api/.
#pragma once
#pragma clang system_header

// These versions refuse the type on a device, even where only the C++ library mentions it.
#if __clang_major__ < 19
#undef __FLOAT128__
#undef __SIZEOF_FLOAT128__
#endif

// The device's overloads must be declared before the C++ library's.
#include <__clang_cuda_math_forward_declares.h>

#define __CUDACC__ 1
#define __KI_EMU__ 1

// Libraries would take this to mean that kernels can launch kernels.
#undef __CLANG_RDC__

#include <assert.h>
#include <limits.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include <cmath>
#include <cstdlib>

// These headers of NVIDIA's declare what only nvcc has built in.
#define __COMMON_FUNCTIONS_H__
#define __DEVICE_FUNCTIONS_H__
#define __DEVICE_DOUBLE_FUNCTIONS_H__
#define __DEVICE_LAUNCH_PARAMETERS_H__
#define __MATH_FUNCTIONS_H__
#define __DEVICE_ATOMIC_FUNCTIONS_H__
#define __SM_20_ATOMIC_FUNCTIONS_H__
#define __SM_32_ATOMIC_FUNCTIONS_H__
#define __SM_35_ATOMIC_FUNCTIONS_H__
#define __SM_60_ATOMIC_FUNCTIONS_H__
#define __SM_20_INTRINSICS_H__
#define __SM_30_INTRINSICS_H__
#define __SM_32_INTRINSICS_H__
#define __SM_35_INTRINSICS_H__
#define __SM_61_INTRINSICS_H__

#define __NV_NO_HOST_COMPILER_CHECK 1
#define nv_weak weak
#include <cuda_runtime.h>
#undef nv_weak

// Libraries expect the first from Clang, and the others from nvcc.
#define CUDA_VERSION CUDART_VERSION
#define __CUDACC_VER_MAJOR__ (CUDART_VERSION / 1000)
#define __CUDACC_VER_MINOR__ (CUDART_VERSION % 1000 / 10)
#define __CUDACC_VER_BUILD__ 0
#define __CUDACC_EXTENDED_LAMBDA__ 1
#define __CUDACC_RELAXED_CONSTEXPR__ 1

#undef __managed__
#undef __grid_constant__
#undef __maxnreg__
#undef __inline_hint__
#undef __nv_pure__
#define __managed__ __attribute__((device, aligned(64), section("ki_managed")))
#define __grid_constant__
#define __maxnreg__(count)
#define __inline_hint__
#define __nv_pure__

// Clang's own header gives these types that cannot be copied. ki-compile knows them by their names.
#define __CUDA_BUILTIN_VARS_H
extern const __device__ __attribute__((weak)) uint3 threadIdx, blockIdx;
extern const __device__ __attribute__((weak)) dim3 blockDim, gridDim;
__device__ const int warpSize = 32;

#include <__clang_cuda_libdevice_declares.h>
// The order matters.
#include <__clang_cuda_device_functions.h>
#include <__clang_cuda_math.h>
#include <__clang_cuda_cmath.h>
#include <__clang_cuda_complex_builtins.h>

#define KI_DEVICE __device__ inline

#include "device/atomics.h"
#include "device/library.h"
#include "device/math.h"
#include "device/memory.h"
#include "device/warp.h"

#undef KI_DEVICE

#include <new>

// Clang calls this for <<<...>>>.
extern "C" unsigned __cudaPushCallConfiguration(dim3 grid, dim3 block, size_t shared = 0, void* stream = 0);

#ifndef __CUDA_ARCH__
// The function that launches a kernel keeps a frame of its own, which reports can then leave out.
#undef __global__
#define __global__ __attribute__((global, noinline))

// Clang registers a managed variable as any other, so the runtime is told where they lie.
extern "C" void kiRegisterManaged(const char* begin, const char* end);
extern "C" __attribute__((weak, visibility("hidden"))) const char __start_ki_managed[], __stop_ki_managed[];
__attribute__((constructor(101))) static void __ki_register_managed() {
    kiRegisterManaged(__start_ki_managed, __stop_ki_managed);
}
#endif
