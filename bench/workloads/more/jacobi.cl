// about: 3D relaxation in doubles, with coordinates from a 64-bit linear index as Julia makes them
// run: --groups 1024 --group-size 256 --arg out=zeros:262144 --arg in=random:262144 --arg n=64
kernel void jacobi(global double* out, global const double* in, long n) {
    long i = get_global_id(0);
    long x = i % n, y = i / n % n, z = i / (n * n);
    if (x > 0 && x < n - 1 && y > 0 && y < n - 1 && z > 0 && z < n - 1) {
        long at = (z * n + y) * n + x;
        out[at] = (in[at - 1] + in[at + 1] + in[at - n] + in[at + n] + in[at - n * n] + in[at + n * n]) / 6;
    }
}
