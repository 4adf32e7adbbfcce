// A software fallback that names its built-in. By default both run, and are compared.
// run: --global-size 48,32 --arg x=random:2048 --arg y=random:3072 --arg z=uninit:1536 --arg m=32 --arg n=48 --arg k=64
// expect: clean
__attribute__((annotate("equals matmul a=x[m,k] b=y[k,n] c=z[m,n]")))
kernel void matmul(global const float *x, global const float *y, global float *z, int m, int n, int k) {
    int column = get_global_id(0), row = get_global_id(1);
    float sum = 0;
    for (int i = 0; i < k; i++)
        sum += x[row * k + i] * y[i * n + column];
    z[row * n + column] = sum;
}
