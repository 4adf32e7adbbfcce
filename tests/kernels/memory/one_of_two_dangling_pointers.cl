// about: A pointer leads to a living variable in one item, and to a dead one in the other.
// run: --group-size 2 --arg out=zeros:2
// expect: use-after-free
private int *dead(int value) {
    int inner[2] = {value, value};
    private int *address = inner;
    return address;
}

kernel void k(global int *out) {
    int alive[2] = {1, 1};
    const uint lid = get_local_id(0);
    private int *chosen = lid == 0 ? alive : dead(2);
    out[lid] = chosen[lid]; //~
}
