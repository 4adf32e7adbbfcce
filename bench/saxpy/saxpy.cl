// KernelAbstractions' saxpy benchmark, for the element type T. `ki-bench --saxpy` gives the sizes.
#ifdef cl_khr_fp16
#pragma OPENCL EXTENSION cl_khr_fp16 : enable
#endif

#if defined(IS_half) && !defined(cl_khr_fp16)
// A device without arithmetic on halves can still store them.
kernel void saxpy(global half* z, ushort a, global const half* x, global const half* y, long n) {
    long i = get_global_id(0);
    if (i < n) vstore_half(vload_half(0, (const half*)&a) * vload_half(i, x) + vload_half(i, y), i, z);
}
#else
kernel void saxpy(global T* z, T a, global const T* x, global const T* y, long n) {
    long i = get_global_id(0);
    if (i < n) z[i] = a * x[i] + y[i];
}
#endif
