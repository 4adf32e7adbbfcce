// run: --group-size 4 --arg out=image:r:unsigned_int16:2
// expect: data-race
kernel void k(write_only image1d_t out) {
    int x = get_global_id(0);
    write_imageui(out, x / 2, (uint4)x); //~
}
