// run: --group-size 2 --arg a=0,2147483647 --arg b=0,4611686018427387904 --arg out=zeros:8
// expect: signed-overflow
kernel void k(global const int *a, global const long *b, global long *out) {
    int i = get_global_id(0), least = -a[i] - 1;
    out[i] = a[i] + 1; //~
    out[2 + i] = least - 1;
    out[4 + i] = -least;
    out[6 + i] = b[i] * 2;
}
