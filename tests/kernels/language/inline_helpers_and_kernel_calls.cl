// about: A helper that is only declared inline has a body, and a kernel may call another.
// run: --kernel outer --groups 1 --group-size 3 --arg out=zeros:3 -D BASE=10
// result: out=10,13,16

inline int twice(int x) { return 2 * x; }
static inline bool is_small(int x) { return x < 100; }

kernel void inner(global int *out, int add) { out[get_global_id(0)] += add; }

kernel void outer(global int *out) {
    int id = get_global_id(0);
    out[id] = is_small(id) ? twice(id) : -1;
    inner(out, BASE + id);
}
