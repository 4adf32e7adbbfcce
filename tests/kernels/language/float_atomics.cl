// run: --groups 4 --group-size 4 --arg f=0.5,100,-100,nan --arg d=1,-0.0
// expect: clean
// result: f=120.5,-3,12,15
// result: d=-119,0

kernel void k(global atomic_float *f, global atomic_double *d) {
    const float id = get_global_id(0);
    atomic_fetch_add(&f[0], id);
    atomic_fetch_min(&f[1], id - 3);
    atomic_fetch_max_explicit(&f[2], id - 3, memory_order_relaxed);
    atomic_fetch_max(&f[3], id);
    atomic_fetch_sub(&d[0], (double)id);
    atomic_fetch_max(&d[1], 0.0);
}
