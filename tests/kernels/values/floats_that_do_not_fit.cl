// run: --group-size 1 --arg f=2147483648,-1,256,0 --arg out=zeros:4
// expect: invalid-conversion
kernel void k(global const float *f, global long *out) {
    out[0] = (int)f[0]; //~
    out[1] = convert_uint(f[1]);
    out[2] = (uchar)f[2];
    out[3] = (long)(f[3] / f[3]);
}
