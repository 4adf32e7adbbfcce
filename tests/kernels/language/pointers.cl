// about: Pointers chosen at run time, kept in arrays and constants, compared, and passed through integers.
// run: --groups 1 --group-size 4 --arg out=zeros:4 --arg a=1,2,3,4 --arg b=10,20,30,40
// result: out=1,4,1106,111,20,3,1110,117,3,2,1110,113,40,1,1110,119

constant char first[] = "one";
constant char *constant words[] = {first, "two"};

int sum(const int *from, const int *end) {
    int total = 0;
    while (from < end) total += *from++;
    return total;
}

kernel void pointers(global int4 *out, global int *a, global int *b) {
    local int shared[4];
    int lid = get_local_id(0);
    int own[2] = {100, 1000};
    shared[lid] = lid;
    barrier(CLK_LOCAL_MEM_FENCE);
    global int *either[2] = {a, b};
    int chosen = either[lid % 2][lid];
    int through_integer = *(global int *)((size_t)a + 4 * (3 - lid));
    const int *generic_start = lid == 0 ? (const int *)shared : (const int *)a;
    int distance = &a[lid] - a;
    out[lid] = (int4)(chosen, through_integer, sum(generic_start, generic_start + 4) + sum(own, own + 2),
                      words[lid % 2][0] + distance);
}
