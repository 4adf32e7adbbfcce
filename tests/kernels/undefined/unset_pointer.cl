// about: A pointer that was never set is one fault, not also a bad address.
// run: --group-size 1 --arg out=zeros:1 --arg is_wanted=0
// expect: uninitialized-read

kernel void unset_pointer(global int *out, int is_wanted) {
    global int *target;
    if (is_wanted)
        target = out;
    *target = 1; //~
}
