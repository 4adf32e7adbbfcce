// run: --group-size 4 --arg in=image:r:float:4x1 --arg out=zeros:4
// expect: out-of-bounds
kernel void k(read_only image2d_t in, global float *out) {
    int x = get_global_id(0);
    out[x] = read_imagef(in, (int2)(x - 1, 0)).x; //~
}
