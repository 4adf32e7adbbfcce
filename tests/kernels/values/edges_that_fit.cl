// about: Each operation stays just inside its range, wraps by definition, or has its result dropped.
// run: --group-size 1 --arg big=2147483647 --arg f=-2147483648,2147483520,-0.9,255.9,1e30 --arg out=zeros:10
// expect: clean
// result: out=2147483647,-2147483648,-2147483648,-2147483648,2147483520,0,255,2147483647,7,-2
kernel void k(int big, global const float *f, global int *out) {
    out[0] = big - 1 + 1;
    out[1] = -big - 1;
    out[2] = (uint)big + 1;
    out[3] = (int)f[0];
    out[4] = convert_int(f[1]);
    out[5] = (uint)f[2];
    out[6] = (uchar)f[3];
    out[7] = convert_int_sat(f[4]);
    int doubled = big * 2;
    out[8] = big > 1000 ? 7 : doubled;
    out[9] = big << 33;
}
