// about: Comments accept two races, and leave the third.
// run: --group-size 2 --arg out=zeros:3
// expect: data-race

kernel void accepted_by_comments(global int *out) {
    out[0] = 1; // ki-emu: ignore data-race:same-value -- all raise one flag
    /* ki-emu: ignore out-of-bounds, data-race */
    out[1] = get_local_id(0);
    out[2] = get_local_id(0); // ki-emu: ignore data-race:same-value //~
}
