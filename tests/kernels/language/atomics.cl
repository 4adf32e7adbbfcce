// about: Every OpenCL 1.2 atomic, signed and unsigned, in 32 and 64 bits.
// run: --groups 3 --group-size 40 --arg s=0,0,0,0,-1,0,0,0,0 --arg u=5,5 --arg l=0,0 --arg f=0 --arg tickets=zeros:120
// result: s=7140,-7140,-60,59,-128,127,0,120,-120
// result: u=0,4294967295
// result: l=515396075520,-4294967296
// result: f=120
// result: tickets=fill:1:120

kernel void atomics(global int *s, global uint *u, global long *l, global float *f, global int *tickets) {
    local float last;
    int id = get_global_id(0);
    atomic_add(&s[0], id);
    atomic_sub(&s[1], id);
    atomic_min(&s[2], id - 60);
    atomic_max(&s[3], id - 60);
    atomic_and(&s[4], ~id);
    atomic_or(&s[5], id);
    atomic_xor(&s[6], id);
    tickets[atomic_inc(&s[7])] += 1;
    atomic_dec(&s[8]);
    atomic_min(&u[0], id - 60);
    atomic_max(&u[1], id - 60);
    atom_add(&l[0], 1l << 32);
    atom_min(&l[1], -((long)(id == 7) << 32));
    atomic_xchg(&last, 1.5f);
    global uint *bits = (global uint *)f;
    for (uint seen = 0, before = 1; seen != before;) {
        before = seen;
        seen = atomic_cmpxchg(bits, before, as_uint(as_float(before) + 1));
    }
}
