// run: --group-size 1 --arg in=image:r:float:2:uninit --arg out=zeros:1
// expect: uninitialized-read
kernel void k(read_only image1d_t in, global float *out) {
    *out = 2 * read_imagef(in, 1).x; //~
}
