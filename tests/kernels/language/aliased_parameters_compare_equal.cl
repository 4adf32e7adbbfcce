// about: Two parameters that are given one buffer are one pointer, also when the kernel chooses between them.
// run: --groups 1 --group-size 1 --arg a=zeros:6 --arg b=alias:0 --arg c=zeros:6 --expect a=1,0,0,2,7,8
// expect: clean

kernel void compare(global int *a, global int *b, global int *c) {
    a[0] = a == b;
    a[1] = a == c;
    a[2] = b - a;
    b[3] = (b + 3) - (a + 1);
    global int *chosen = a[0] ? b : c;
    chosen[4] = 7;
    *(global int *)((ulong)b + 20) = 8;
}
