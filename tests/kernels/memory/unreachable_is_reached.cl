// about: The switch assumes that there are two kinds.
// run: --groups 1 --group-size 4 --arg out=zeros:4
// expect: unreachable-code

kernel void unreachable_is_reached(global int *out) {
    int id = get_global_id(0);
    switch (id) {
    case 0:
    case 1: out[id] = 1; break;
    default: __builtin_unreachable(); //~
    }
}
