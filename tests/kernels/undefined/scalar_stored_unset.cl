// about: A result is set on one path only, and stored on both.
// run: --group-size 4 --arg out=zeros:4
// expect: uninitialized-read

kernel void scalar_stored_unset(global int *out) {
    int result;
    if (get_local_id(0) < 3)
        result = 1;
    out[get_local_id(0)] = result; //~
}
